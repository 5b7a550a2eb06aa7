#pragma once

#include <algorithm>

#include "pgobench/solvers/consensus/whitening.h"

namespace pgo::consensus {

// A Kalman filter along a run. Its state is the pose of the run's higher end, in the frame in which
// the lower end is where the odometry has it. The odometry at both ends adds noise between two
// members. It never follows a solved map, which may have been fitted to these very loops.
template <Group G>
class RunFilter {
  using R = Residual<G>;
  using W = Whitening<G>;
  using Square = typename R::Square;
  using Vector = typename R::Vector;
  using Jacobian = typename R::Jacobian;
  using Block = Eigen::Matrix<double, R::kDof, R::kDof>;

 public:
  RunFilter(const Factors& factors, const W& whitening, const Explanation& explanation)
      : factors_(factors),
        whitening_(whitening),
        poses_(factors.chained()),
        map_(explanation.poses),
        sizes_(factors, explanation.spreads) {}

  // Begins a run with this factor, which leaves free whatever it does not measure.
  void Start(int factor) {
    ends_ = factors_.EndsOf(factor);
    if (factor < factors_.edges()) {
      const Edge& edge = factors_.graph().edges[factor];
      pose_ = poses_[ends_.first] *
              (edge.from < edge.to ? edge.measurement : Inverse(edge.measurement));
    } else if (const Prior& prior = factors_.PriorOf(factor); prior.position_only) {
      pose_ = map_[prior.pose];
      pose_.translation += prior.measurement.translation - pose_ * prior.offset.translation;
    } else {
      pose_ = prior.measurement * Inverse(prior.offset);
    }
    Measure(factor);
    covariance_ = CovarianceOf(jacobian_, factor);
  }

  // Moves on to a factor, and predicts it. Returns false if it is out of reach.
  bool Advance(int factor) {
    const auto [low, high] = factors_.EndsOf(factor);
    if (!IsNear(ends_.first, low) || !IsNear(ends_.second, high)) return false;
    const Pose offset = pose_ * Inverse(poses_[ends_.second]), before = pose_;
    pose_ = offset * poses_[high];
    covariance_ = Carried(covariance_, before);
    AddOdometry(ends_.first, low, {});
    AddOdometry(ends_.second, high, offset);
    ends_ = {low, high};
    Measure(factor);
    const Jacobian half = jacobian_.lazyProduct(covariance_);
    predicted_ = half.lazyProduct(jacobian_.transpose());
    return true;
  }

  // Both are whitened.
  const Vector& innovation() const { return innovation_; }
  const Square& predicted() const { return predicted_; }

  void Update(int level) {
    const Square weight = InverseOf<R::kDim>(VarianceAt(level) * Square::Identity() + predicted_);
    const Jacobian half = jacobian_.lazyProduct(covariance_), gain = weight.lazyProduct(half);
    const typename W::Step step = -gain.transpose().lazyProduct(innovation_);
    pose_ = lie::Retract<G>(pose_, step.data());
    covariance_ -= gain.transpose().lazyProduct(half);
  }

 private:
  bool IsNear(int one, int other) const {
    if (one < 0 || other < 0) return one == other;
    return std::abs(one - other) <= kReach && factors_.OnOneStretch(one, other);
  }

  void Measure(int factor) {
    Jacobian jacobian;
    Vector residual;
    if (factor >= factors_.edges()) {
      residual = R::Evaluate(Cost::kDecoupled, factors_.PriorOf(factor), pose_, &jacobian);
    } else if (const Edge& edge = factors_.graph().edges[factor]; edge.from < edge.to) {
      residual =
          R::Evaluate(Cost::kDecoupled, edge.measurement, poses_[edge.from], pose_, &jacobian);
    } else {
      residual = R::Evaluate(Cost::kDecoupled, edge.measurement, pose_, poses_[edge.to], &jacobian);
      jacobian = R::JacobianFrom(jacobian, pose_, poses_[edge.to]);
    }
    const Square root = whitening_.Root(factor);
    innovation_ = root.lazyProduct(residual);
    jacobian_ = root.lazyProduct(jacobian);
  }

  // Along an axis that the factor does not measure, the pose is as free as a false one. But a
  // position prior keeps the heading that the map gives it.
  Block CovarianceOf(const Jacobian& whitened, int factor) const {
    Block information = whitened.transpose().lazyProduct(whitened);
    if (factors_[factor].rank < R::kDim) {
      typename W::Step sizes = W::FreeAxes(sizes_.Of(factor));
      if (factor >= factors_.edges()) sizes.template tail<R::kTurns>().setConstant(kSmall);
      information.diagonal() += sizes.cwiseAbs2().cwiseInverse();
    }
    return InverseOf<R::kDof>(information);
  }

  // From the covariance of a step of another pose, which carries ours along.
  Block Carried(const Block& covariance, const Pose& other) const {
    const auto lever = R::Lever(pose_.translation - other.translation);
    Block carried = covariance;
    carried.template topRows<R::kSpace>() +=
        lever.lazyProduct(covariance.template bottomRows<R::kTurns>());
    carried.template leftCols<R::kSpace>() +=
        carried.template rightCols<R::kTurns>().lazyProduct(lever.transpose()).eval();
    return carried;
  }

  void AddOdometry(int one, int other, const Pose& offset) {
    for (int pose = std::min(one, other) + 1; pose <= std::max(one, other); ++pose) {
      const int step = factors_.StepTo(pose);
      const Edge& edge = factors_.graph().edges[step];
      const Pose from = offset * poses_[edge.from], to = from * edge.measurement;
      Jacobian jacobian;
      R::Evaluate(Cost::kDecoupled, edge.measurement, from, to, &jacobian);
      covariance_ += Carried(CovarianceOf(whitening_.Root(step).lazyProduct(jacobian), step), to);
    }
  }

  const Factors& factors_;
  const W& whitening_;
  const Poses& poses_;
  const Poses& map_;  // Gives a position prior its heading.
  FalseSizes<G> sizes_;
  std::pair<int, int> ends_;
  Pose pose_;
  Block covariance_;
  Vector innovation_;
  Jacobian jacobian_;
  Square predicted_;
};

}  // namespace pgo::consensus
