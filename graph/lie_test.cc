#include "pgobench/graph/lie.h"

#include <numbers>

#include <gtest/gtest.h>

namespace pgo {
namespace {

TEST(Lie, SeriesMatchTrigonometryUpToHalfATurn) {
  for (int k = 10; k <= 314; ++k) {
    const long double angle = k == 314 ? std::numbers::pi_v<long double> : k / 100.0L;
    const long double sine = std::sin(angle / 2), cosine = std::cos(angle / 2);
    EXPECT_NEAR(lie::AngleOverSine<double>(cosine, sine * sine), angle / sine, 2e-15) << k;
    const long double x = angle * angle, c = (1 - angle / 2 * cosine / sine) / x;
    const lie::InverseJacobianCoefficient<double> found(x);
    EXPECT_NEAR(found.value, c, 1e-16) << k;
    EXPECT_NEAR(found.slope, (0.25L - 3 * c + x * c * c) / (2 * x), 1e-14) << k;
  }
}

}  // namespace
}  // namespace pgo
