// The costs' residuals and exact Jacobians at fixed size: one template for all groups.
//
// Only the Jacobian for the second pose is worked out. A residual does not change when both poses
// move rigidly together, so the first pose's is −J_to · T, where T = [I Lever(d); 0 I] carries a
// step of the first pose out along d = t_to − t_from.
#pragma once

#include <cmath>
#include <type_traits>

#include "pgobench/graph/cost.h"
#include "pgobench/graph/lie.h"

namespace pgo {

// A Pose of other numbers than doubles.
template <class T>
struct PoseOf {
  Eigen::Quaternion<T> rotation;
  Eigen::Vector3<T> translation;
  T scale;
};

// Except in Sim(3), T may hold one number for each of several edges, which then share the work.
template <Group G, class T = double>
struct Residual {
  using P = std::conditional_t<std::is_same_v<T, double>, Pose, PoseOf<T>>;
  using Vector3 = Eigen::Vector3<T>;
  using Matrix3 = Eigen::Matrix3<T>;
  static constexpr int kSpace = SpaceDim(G);
  static constexpr int kDim = ResidualDim(G);
  static constexpr int kDof = Dof(G);
  static constexpr int kTurns = kDof - kSpace;  // The step's rotation and scale coordinates.
  using Vector = Eigen::Matrix<T, kDim, 1>;
  using Square = Eigen::Matrix<T, kDim, kDim>;
  using Jacobian = Eigen::Matrix<T, kDim, kDof>;
  using LeverMatrix = Eigen::Matrix<T, kSpace, kTurns>;

  // The residual of measurement z between two poses and, if asked, its Jacobian for `to`.
  // Under the chordal cost the rotation part is 2 sin(θ/2) times the axis, to be weighted by 2κ,
  // because ‖R_j − R_i R_z‖² = 8 sin²(θ/2).
  static Vector Evaluate(Cost cost, const P& z, const P& from, const P& to,
                         Jacobian* jacobian_to = nullptr) {
    if constexpr (G == Group::kSe2) {
      return Planar(cost, z, from, to, jacobian_to);
    } else if constexpr (G == Group::kFourDof) {
      Square full;
      const Vector residual = Spatial(cost, z, from, to, jacobian_to ? &full : nullptr);
      if (jacobian_to) *jacobian_to << full.template leftCols<3>(), full.col(5);
      return residual;
    } else {
      return Spatial(cost, z, from, to, jacobian_to);
    }
  }

  static Vector Evaluate(Cost cost, const Prior& prior, const Pose& pose,
                         Jacobian* jacobian = nullptr) {
    const Vector residual = Evaluate(prior.position_only ? Cost::kDecoupled : cost,
                                     prior.measurement, Pose{}, pose * prior.offset, jacobian);
    if (jacobian) Carry(Lever(pose.scale * (pose.rotation * prior.offset.translation)), jacobian);
    return residual;
  }

  // How far the point at d from a pose moves, per unit of the pose's rotation and scale step.
  static LeverMatrix Lever(const Vector3& d) {
    LeverMatrix lever;
    if constexpr (kTurns == 1) {
      lever = Vector3(-d.y(), d.x(), T(0)).template head<kSpace>();
    } else {
      lever.template leftCols<3>() = lie::Hat(-d);
      if constexpr (G == Group::kSim3) lever.col(3) = d;
    }
    return lever;
  }

  // matrix ← matrix · T.
  template <class Matrix>
  static void Carry(const LeverMatrix& lever, Matrix* matrix) {
    matrix->template rightCols<kTurns>() += matrix->template leftCols<kSpace>().lazyProduct(lever);
  }

  static Jacobian JacobianFrom(const Jacobian& jacobian_to, const P& from, const P& to) {
    Jacobian jacobian = -jacobian_to;
    Carry(Lever(to.translation - from.translation), &jacobian);
    return jacobian;
  }

  // The matrix that the cost puts between the residuals.
  static Square Weight(Cost cost, const Information& information) {
    if (cost != Cost::kChordal) return Symmetric(information.upper().data());
    const auto [tau, kappa] = ChordalWeightsOf(information);
    Square weight = Square::Zero();
    for (int k = 0; k < kDim; ++k) weight(k, k) = k < kSpace ? tau : 2 * kappa;
    return weight;
  }

  // From the upper triangle, row by row.
  static Square Symmetric(const T* upper) {
    Square matrix;
#pragma GCC unroll 7
    for (int row = 0; row < kDim; ++row) {
#pragma GCC unroll 7
      for (int column = row; column < kDim; ++column) {
        matrix(row, column) = matrix(column, row) = *upper++;
      }
    }
    return matrix;
  }

  static Square Weight(Cost cost, const Prior& prior) {
    return Weight(prior.position_only ? Cost::kDecoupled : cost, prior.information);
  }

 private:
  // A planar quaternion is the complex number w + iz, of half the angle.
  static Vector Planar(Cost cost, const P& z, const P& from, const P& to, Jacobian* jacobian) {
    using std::abs, std::copysign;
    const T zw = z.rotation.w(), zz = z.rotation.z();
    const T qw = from.rotation.w() * zw - from.rotation.z() * zz;  // Q = R_from R_z.
    const T qz = from.rotation.w() * zz + from.rotation.z() * zw;
    const T c = qw * qw - qz * qz, s = 2 * qw * qz;
    const T cz = zw * zw - zz * zz, sz = 2 * zw * zz;
    const T dx = to.translation.x() - from.translation.x();
    const T dy = to.translation.y() - from.translation.y();
    const T x = c * dx + s * dy - (cz * z.translation.x() + sz * z.translation.y());
    const T y = c * dy - s * dx - (cz * z.translation.y() - sz * z.translation.x());
    const T signed_w = qw * to.rotation.w() + qz * to.rotation.z();
    const T w = abs(signed_w);
    const T v = copysign(T(1), signed_w) * (qw * to.rotation.z() - qz * to.rotation.w());

    const T zero = 0, one = 1;
    if (jacobian)
      *jacobian << c, s, zero, -s, c, zero, zero, zero, (cost == Cost::kChordal ? w : one);
    if (cost == Cost::kChordal) return {x, y, 2 * v};
    const T angle = v * lie::AngleOverSine(w, v * v);
    if (cost != Cost::kLog) return {x, y, angle};

    // V⁻¹ = [a θ/2; −θ/2 a].
    const T angle2 = angle * angle, half = angle / 2;
    const lie::InverseJacobianCoefficient k(angle2);
    const T a = 1 - k.value * angle2;
    if (jacobian) {
      const T da = -2 * angle * (k.value + angle2 * k.slope);
      *jacobian << a * c - half * s, a * s + half * c, da * x + y / 2,  //
          -half * c - a * s, a * c - half * s, da * y - x / 2,          //
          zero, zero, one;
    }
    return {a * x + half * y, a * y - half * x, angle};
  }

  static Vector Spatial(Cost cost, const P& z, const P& from, const P& to, Square* jacobian) {
    using std::abs, std::copysign;
    constexpr bool kScaled = G == Group::kSim3;
    if (kScaled && cost == Cost::kG2o) cost = Cost::kLog;
    const auto inverse_q = (from.rotation * z.rotation).conjugate();  // Q = R_from R_z.
    const Matrix3 qt = inverse_q.toRotationMatrix();
    const T shrink = kScaled ? 1 / (from.scale * z.scale) : T(1);
    const Vector3 measured = from.rotation * z.translation * (kScaled ? from.scale : T(1));
    const Vector3 t = qt * (to.translation - from.translation - measured) * shrink;
    const auto turn = inverse_q * to.rotation;
    const T w = abs(turn.w());
    const Vector3 v = copysign(T(1), turn.w()) * turn.vec();

    const bool vector_part = cost == Cost::kG2o || cost == Cost::kChordal;
    const T length = !vector_part         ? lie::AngleOverSine(w, v.squaredNorm())
                     : cost == Cost::kG2o ? T(1)
                                          : T(2);
    const Vector3 omega = length * v;
    Vector residual;
    residual.template head<3>() = t;
    residual.template segment<3>(3) = omega;
    if constexpr (kScaled) residual[6] = std::log(to.scale * shrink);
    if (jacobian) {
      // A step δ turns the discrepancy by Qᵀδ on the left.
      const Matrix3 slope = vector_part
                                ? Matrix3(length / 2 * (w * Matrix3::Identity() - lie::Hat(v)))
                                : lie::InverseLeftJacobian(omega);
      jacobian->setIdentity();
      jacobian->template block<3, 3>(0, 0) = qt * shrink;
      jacobian->template block<3, 3>(3, 3).noalias() = slope * qt;
    }
    if (cost == Cost::kLog) ToLogarithm(&residual, jacobian);
    return residual;
  }

  // From the decoupled residual [t; ω; σ] to the logarithm [W⁻¹ t; ω; σ], by the chain rule.
  static void ToLogarithm(Vector* residual, Square* jacobian) {
    const Vector3 t = residual->template head<3>();
    const Vector3 omega = residual->template segment<3>(3);
    Matrix3 inverse_w;
    if constexpr (G == Group::kSim3) {
      inverse_w = lie::SimilarityW(omega, (*residual)[6]).inverse();
    } else {
      inverse_w = lie::InverseLeftJacobian(omega);
    }
    const Vector3 upsilon = inverse_w * t;
    residual->template head<3>() = upsilon;
    if (!jacobian) return;

    Matrix3 by_omega;
    if constexpr (G == Group::kSim3) {
      const Eigen::Matrix<T, 3, 4> slope =
          -inverse_w * lie::SimilarityWDerivative(omega, (*residual)[6], upsilon);
      by_omega = slope.template leftCols<3>();
      jacobian->template block<3, 1>(0, 6) = slope.col(3);
    } else {  // υ = t − ½ ω×t + c ω×(ω×t).
      const auto [c, slope] = lie::InverseJacobianCoefficient<T>(omega.squaredNorm());
      const Vector3 along = 2 * slope * omega.cross(omega.cross(t)) - 2 * c * t;
      by_omega = lie::Hat(T(0.5) * t) + (c * omega).lazyProduct(t.transpose()) +
                 along.lazyProduct(omega.transpose());
      by_omega.diagonal().array() += c * omega.dot(t);
    }
    jacobian->template block<3, 3>(0, 0) = inverse_w * jacobian->template block<3, 3>(0, 0);
    jacobian->template block<3, 3>(0, 3) = by_omega * jacobian->template block<3, 3>(3, 3);
  }
};

}  // namespace pgo
