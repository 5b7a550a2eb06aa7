// Rotation and similarity algebra for inner loops. Residuals and steps are nearly always small, so
// each function has a series for that case, which is exact to rounding and needs no trigonometry.
// The templates take a double, or a type that holds one number for each of several edges.
#pragma once

#include <array>
#include <cmath>

#include "pgobench/graph/pose.h"

namespace pgo::lie {

inline bool AnyAtLeast(double value, double limit) { return value >= limit; }

// [v]×, with [v]× u = v × u.
template <class Vector, class T = typename Vector::Scalar>
Eigen::Matrix3<T> Hat(const Vector& v) {
  Eigen::Matrix3<T> hat;
  hat << T(0), -v.z(), v.y(), v.z(), T(0), -v.x(), -v.y(), v.x(), T(0);
  return hat;
}

// θ / sin(θ/2), for a unit quaternion with w = cos(θ/2) ≥ 0 and sin²(θ/2) = sin2.
template <class T>
T AngleOverSine(T w, T sin2) {
  using std::sqrt;
  // Of 2 asin(x)/x, in x². Below 0.04, the next term is under 1e-16.
  static constexpr auto kSeries = [] {
    std::array<double, 11> terms{2};
    for (int k = 1; k < 11; ++k) {
      terms[k] = terms[k - 1] * (2 * k - 1) * (2 * k - 1) / (2 * k * (2 * k + 1));
    }
    return terms;
  }();
  // Halving θ multiplies the quotient by cos(θ/4), and three halvings bring π within reach.
  T factor = 1;
  for (int halvings = 0; halvings < 3 && AnyAtLeast(sin2, 0.04); ++halvings) {
    w = sqrt(0.5 + 0.5 * w);
    const T inverse = 1 / w;
    factor *= inverse;
    sin2 *= 0.25 * inverse * inverse;
  }
  T sum = kSeries.back();
  for (int k = kSeries.size() - 2; k >= 0; --k) sum = sum * sin2 + kSeries[k];
  return factor * sum;
}

// cos(θ/2) and sin(θ/2)/θ, from θ².
struct HalfAngle {
  double cosine;
  double sine_over_angle;
};
inline HalfAngle HalfAngleOf(double angle2) {
  const double x = angle2 / 4;
  if (x < 2e-3) {  // The next terms are below 1e-16.
    return {1 - x * (1.0 / 2 - x * (1.0 / 24 - x * (1.0 / 720 - x * (1.0 / 40320)))),
            0.5 - x * (1.0 / 12 - x * (1.0 / 240 - x * (1.0 / 10080)))};
  }
  const double half = std::sqrt(x);
  return {std::cos(half), std::sin(half) / (2 * half)};
}

// c(θ) = (1 − (θ/2) cot(θ/2)) / θ², in V⁻¹ = I − ½[ω]× + c [ω]×². V is SO(3)'s left Jacobian.
template <class T>
struct InverseJacobianCoefficient {
  explicit InverseJacobianCoefficient(T angle2) {
    // |B₂ₖ| / (2k)!, with Bernoulli's numbers. Below 0.64, the next term is under 1e-16 of the sum.
    static constexpr std::array kSeries = {1.0 / 12,
                                           1.0 / 720,
                                           1.0 / 30240,
                                           1.0 / 1209600,
                                           1.0 / 47900160,
                                           691.0 / 1307674368000,
                                           1.0 / 74724249600,
                                           3617.0 / 10670622842880000.0,
                                           43867.0 / 5109094217170944000.0};
    int halvings = 0;
    for (; halvings < 4 && AnyAtLeast(angle2, 0.64); ++halvings) angle2 *= 0.25;
    for (int k = kSeries.size() - 1; k >= 0; --k) {
      slope = slope * angle2 + value;
      value = value * angle2 + kSeries[k];
    }
    // From cot 2x = (cot x − tan x) / 2: c(2θ) = c(θ)/4 + 1 / (16 (1 − c(θ) θ²)).
    for (; halvings > 0; --halvings, angle2 *= 4) {
      const T inverse = 0.25 / (1 - value * angle2);
      slope = 0.0625 * slope + 0.25 * (slope * angle2 + value) * inverse * inverse;
      value = 0.25 * (value + inverse);
    }
  }

  T value = 0;
  T slope = 0;  // dc / d(θ²).
};

template <class T>
Eigen::Matrix3<T> InverseLeftJacobian(const Eigen::Vector3<T>& omega) {
  const T angle2 = omega.squaredNorm();
  const T c = InverseJacobianCoefficient(angle2).value;
  Eigen::Matrix3<T> inverse = (c * omega).lazyProduct(omega.transpose()) - Hat(T(0.5) * omega);
  inverse.diagonal().array() += 1 - c * angle2;
  return inverse;
}

// W = ∫₀¹ exp(uσ) Exp(uω) du, which takes Sim(3)'s translation coordinates υ to t = W υ.
Eigen::Matrix3d SimilarityW(const Eigen::Vector3d& omega, double sigma);
// The derivative of W υ with respect to (ω, σ).
Eigen::Matrix<double, 3, 4> SimilarityWDerivative(const Eigen::Vector3d& omega, double sigma,
                                                  const Eigen::Vector3d& upsilon);

// Retract (pose.h), for a group that is known at compile time.
template <Group G>
Pose Retract(const Pose& pose, const double* step) {
  Pose moved = pose;
  for (int axis = 0; axis < SpaceDim(G); ++axis) moved.translation[axis] += step[axis];
  const Rotation& q = pose.rotation;
  if constexpr (G == Group::kSe2 || G == Group::kFourDof) {
    const double yaw = step[SpaceDim(G)];
    const auto [c, sine_over_angle] = HalfAngleOf(yaw * yaw);
    const double s = sine_over_angle * yaw;
    moved.rotation = Rotation(c * q.w() - s * q.z(), c * q.x() - s * q.y(), c * q.y() + s * q.x(),
                              c * q.z() + s * q.w());
  } else {
    const Eigen::Map<const Eigen::Vector3d> omega(step + 3);
    const auto [c, s] = HalfAngleOf(omega.squaredNorm());
    moved.rotation = Rotation(c, s * omega.x(), s * omega.y(), s * omega.z()) * q;
  }
  // One Newton step back to unit length keeps rounding from adding up over many steps.
  moved.rotation.coeffs() *= 1.5 - 0.5 * moved.rotation.squaredNorm();
  if constexpr (G == Group::kSim3) moved.scale *= std::exp(step[6]);
  return moved;
}

}  // namespace pgo::lie

namespace pgo {

// Calls function.template operator()<G>() for the group given at run time:
//   ForGroup(group, [&]<Group G>() { ... });
template <class Function>
decltype(auto) ForGroup(Group group, Function&& function) {
  if (group == Group::kSe2) return function.template operator()<Group::kSe2>();
  if (group == Group::kSe3) return function.template operator()<Group::kSe3>();
  if (group == Group::kSim3) return function.template operator()<Group::kSim3>();
  return function.template operator()<Group::kFourDof>();
}

}  // namespace pgo
