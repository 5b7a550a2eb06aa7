#include "pgobench/metrics/mounting.h"

#include <algorithm>
#include <cmath>

#include <Eigen/Cholesky>

#include "pgobench/metrics/statistics.h"
#include "pgobench/metrics/trajectory_error.h"

namespace pgo {
namespace {

struct MountedStep {
  Pose estimate;
  Pose reference;  // In world axes, if the reference has no orientations.
  Rotation from;   // The estimate's orientation at the start.
};

// Long enough to rise above the noise of a fast sensor, and short enough to hold little drift.
std::vector<MountedStep> StepsOf(const MatchedPoses& matched, bool oriented) {
  constexpr int kMostSteps = 300;
  const int size = matched.estimate.size();
  const int frames = std::clamp(size / 100, 1, 30);
  std::vector<MountedStep> steps;
  for (int k = 0; k + frames < size; k += std::max(frames, size / kMostSteps)) {
    const Pose& from = matched.reference[k];
    const Pose& to = matched.reference[k + frames];
    steps.push_back(
        {RigidStep(matched.estimate[k], matched.estimate[k + frames]),
         oriented ? RigidStep(from, to) : Pose{.translation = to.translation - from.translation},
         matched.estimate[k].rotation});
  }
  return steps;
}

class MountingProblem {
 public:
  // A change of the rotation, the lever arm and the log scale.
  using Change = Eigen::Matrix<double, 7, 1>;
  struct State {
    // The turn; or, if the reference has no orientations, the rotation between the two worlds.
    Rotation rotation;
    Eigen::Vector3d lever_arm;
    double scale = 1;

    State Moved(const Change& change) const {
      return {ExpRotation(change.head<3>()) * rotation, lever_arm + change.segment<3>(3),
              scale * std::exp(change[6])};
    }
  };

  MountingProblem(const MatchedPoses& matched, MountingUnknowns unknowns, const Pose& given)
      : steps_(StepsOf(matched, unknowns.oriented)), unknowns_(unknowns), turn_(given.rotation) {
    free_ << Eigen::Vector3d::Constant(unknowns.turn || !unknowns.oriented ? 1 : 0),
        Eigen::Vector3d::Constant(unknowns.lever_arm ? 1 : 0), unknowns.scale ? 1 : 0;
    double ours = 0;
    double theirs = 0;
    for (const MountedStep& step : steps_) {
      ours += step.estimate.translation.norm();
      theirs += step.reference.translation.norm();
    }
    state_ = {turn_, given.translation, unknowns.scale && ours * theirs > 0 ? theirs / ours : 1};
    if (ours + theirs > 0) length_ = std::max(theirs, state_.scale * ours) / steps_.size();
    if (free_[0] > 0) state_.rotation = RotationWithoutLeverArm();
  }

  // One Gauss-Newton step, with Cauchy's weights against an estimate's jumps. Returns how far it
  // moves the steps' errors, as a share of them.
  double Improve() {
    constexpr double kDifference = 1e-7;
    const Eigen::MatrixXd residuals = Residuals(state_);
    const Eigen::ArrayXd norms = residuals.colwise().norm();
    const double noise = std::max(MedianWithQuartiles({norms.begin(), norms.end()}).value, 1e-4);
    const Eigen::VectorXd roots = (noise * noise + norms.square() / 4).rsqrt();
    const auto weighted = [&](const Eigen::MatrixXd& values) -> Eigen::VectorXd {
      return (values * roots.asDiagonal()).reshaped();
    };
    Eigen::MatrixXd jacobian = Eigen::MatrixXd::Zero(residuals.size(), 7);
    for (int k = 0; k < 7; ++k) {
      if (free_[k] == 0) continue;
      const State moved = state_.Moved(kDifference * Change::Unit(k));
      jacobian.col(k) = weighted(Residuals(moved) - residuals) / kDifference;
    }
    // The identity damps what the motion leaves open, and is a prior of a metre on the lever arm.
    Eigen::VectorXd gradient = jacobian.transpose() * weighted(residuals);
    if (unknowns_.lever_arm) gradient.segment<3>(3) += state_.lever_arm;
    const Eigen::MatrixXd normal =
        jacobian.transpose() * jacobian + Eigen::MatrixXd::Identity(7, 7);
    const Change change = -normal.llt().solve(gradient);
    if (!change.allFinite()) return 0;
    state_ = state_.Moved(change);
    return (jacobian * change).norm() / std::sqrt(steps_.size());
  }

  MountingFit Result() const {
    const Eigen::MatrixXd residuals = Residuals(state_);
    return {{unknowns_.oriented ? state_.rotation : turn_, state_.lever_arm},
            state_.scale,
            residuals.colwise().norm().mean(),
            static_cast<int>(steps_.size())};
  }

 private:
  Rotation RotationWithoutLeverArm() const {
    Eigen::Matrix3d sum = Eigen::Matrix3d::Zero();
    for (const MountedStep& step : steps_) {
      const Eigen::Vector3d ours = state_.scale / length_ * step.estimate.translation;
      sum += step.reference.translation / length_ *
                 (unknowns_.oriented ? ours : step.from * ours).transpose() +
             LogRotation(step.reference.rotation) * LogRotation(step.estimate.rotation).transpose();
    }
    // Of rotations that fit equally, as on a straight line, this picks the smallest.
    return NearestRotation(sum + (1e-6 * sum.norm() + 1e-30) * Eigen::Matrix3d::Identity());
  }

  // A column for each step: translation in mean lengths, then rotation.
  Eigen::MatrixXd Residuals(const State& state) const {
    const Rotation turn = unknowns_.oriented ? state.rotation : turn_;
    const Eigen::Vector3d arm = turn.conjugate() * state.lever_arm;
    Eigen::MatrixXd residuals = Eigen::MatrixXd::Zero(6, steps_.size());
    for (int k = 0; k < steps_.size(); ++k) {
      const auto& [ours, theirs, from] = steps_[k];
      const Eigen::Vector3d moved = state.scale * ours.translation - ours.rotation * arm + arm;
      const Rotation axes = unknowns_.oriented ? turn : Rotation(state.rotation * from);
      residuals.col(k).head<3>() = (axes * moved - theirs.translation) / length_;
      if (!unknowns_.oriented) continue;
      residuals.col(k).tail<3>() =
          LogRotation(theirs.rotation.conjugate() * turn * ours.rotation * turn.conjugate());
    }
    return residuals;
  }

  std::vector<MountedStep> steps_;
  MountingUnknowns unknowns_;
  Rotation turn_;
  Change free_;        // 1 for each unknown.
  double length_ = 1;  // Of a mean step, in metres.
  State state_;
};

}  // namespace

MountingFit FitMounting(const MatchedPoses& matched, MountingUnknowns unknowns, const Pose& given,
                        double precision) {
  if (matched.estimate.size() < 2) return {given};
  MountingProblem problem(matched, unknowns, given);
  for (int iteration = 0; iteration < 30; ++iteration) {
    if (problem.Improve() < precision) break;
  }
  return problem.Result();
}

Poses Unmounted(Poses estimate, const Pose& mounting, double scale) {
  const Rotation back = mounting.rotation.conjugate();
  for (Pose& pose : estimate) {
    pose.rotation = pose.rotation * back;
    pose.translation -= pose.rotation * mounting.translation / scale;
  }
  return estimate;
}

}  // namespace pgo
