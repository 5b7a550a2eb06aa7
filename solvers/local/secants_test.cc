#include "pgobench/solvers/local/secants.h"

#include <gtest/gtest.h>

namespace pgo {
namespace {

TEST(Secants, StepsAlongEveryAxisGiveNewtonsStepWhateverHIs) {
  const Eigen::Vector3d curvature(0.1, 2, 30);
  Secants secants;
  BufferVector step(3), gradient(3);
  gradient << 1, -2, 3;
  for (int axis = 0; axis < 3; ++axis) {
    step = Eigen::Vector3d::Unit(axis);
    secants.BeginStep(step, gradient);
    gradient += curvature.cwiseProduct(step);
    secants.EndStep(gradient);
  }
  // A step along which the gradient falls teaches nothing.
  secants.BeginStep(step, gradient);
  gradient -= step;
  secants.EndStep(gradient);

  const Eigen::Vector3d before = gradient;
  secants.CorrectedStep(gradient, step, [&] { step = -7 * gradient; });
  EXPECT_EQ(Eigen::Vector3d(gradient), before);
  EXPECT_TRUE(step.isApprox(-before.cwiseQuotient(curvature), 1e-13));
}

}  // namespace
}  // namespace pgo
