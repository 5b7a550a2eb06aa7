#include "pgobench/solvers/local/drift.h"

#include "pgobench/graph/residual.h"
#include "pgobench/solvers/linear/buffer.h"

namespace pgo {
namespace {

template <Group G>
class GroupDrift final : public Drift {
  using R = Residual<G>;
  static constexpr int kSpace = R::kSpace, kTurns = R::kTurns, kDof = R::kDof;
  using Position = Eigen::Matrix<double, kSpace, 1>;
  using Turns = Eigen::Matrix<double, kTurns, 1>;
  // Enough poses for the map's mean rotation.
  static constexpr std::size_t kSamples = 64;

 public:
  void Reset(std::span<const Pose> poses) override {
    then_.resize(poses.size() * kSpace);
    for (std::size_t k = 0; k < poses.size(); ++k) {
      Position::Map(&then_[k * kSpace]) = poses[k].translation.head<kSpace>();
    }
    for (std::size_t k = 0; k < kSamples; ++k) samples_[k] = Sample(poses, k);
  }

  void Follow(std::span<const Pose> poses, int anchor) override {
    now_ = poses;
    anchor_ = anchor;
    Eigen::Vector4d sum = Eigen::Vector4d::Zero();
    double growth = 0;
    for (std::size_t k = 0; k < kSamples; ++k) {
      const Rotation turn = Sample(poses, k).rotation * samples_[k].rotation.conjugate();
      sum += std::copysign(1.0, turn.w()) * turn.coeffs();
      growth += Sample(poses, k).scale / samples_[k].scale / kSamples;
    }
    const Eigen::Matrix3d rotation = Rotation(sum.normalized()).matrix();
    shift_map_ = growth * rotation.topLeftCorner<kSpace, kSpace>();
    turn_map_.setIdentity();
    if constexpr (kTurns >= 3) turn_map_.template topLeftCorner<3, 3>() = rotation;
    offset_.setZero();
    offset_ = Moved(anchor);
  }

  [[gnu::flatten]] void PullBack(double* gradient) const override {
    Turns torque = Turns::Zero();
    for (std::size_t k = 0; k < now_.size(); ++k) {
      torque += Lever(k).transpose().lazyProduct(Shift(gradient, k));
    }
    torque /= static_cast<double>(now_.size());
    Turn(gradient, anchor_) -= torque;
    for (std::size_t k = 0; k < now_.size(); ++k) {
      Shift(gradient, k) = shift_map_.transpose().lazyProduct(Shift(gradient, k)).eval();
      Turn(gradient, k) = turn_map_.transpose().lazyProduct(Turns(Turn(gradient, k) + torque));
    }
  }

  [[gnu::flatten]] void PushForward(double* step) const override {
    Turns mean = Turns::Zero();
    for (std::size_t k = 0; k < now_.size(); ++k) mean += Turn(step, k);
    mean =
        turn_map_.lazyProduct(Turns(mean - Turn(step, anchor_))) / static_cast<double>(now_.size());
    for (std::size_t k = 0; k < now_.size(); ++k) {
      Shift(step, k) = (shift_map_.lazyProduct(Shift(step, k)) + Lever(k).lazyProduct(mean)).eval();
      Turn(step, k) = turn_map_.lazyProduct(Turn(step, k)).eval();
    }
  }

 private:
  static const Pose& Sample(std::span<const Pose> poses, std::size_t k) {
    return poses[k * poses.size() / kSamples];
  }
  static auto Shift(double* vector, std::size_t k) { return Position::Map(vector + k * kDof); }
  static auto Turn(double* vector, std::size_t k) { return Turns::Map(vector + k * kDof + kSpace); }

  // How far a pose is from where the map's mean motion about the anchor would have taken it.
  Position Moved(std::size_t k) const {
    return now_[k].translation.head<kSpace>() -
           shift_map_.lazyProduct(Position::Map(&then_[k * kSpace])) - offset_;
  }
  auto Lever(std::size_t k) const {
    Eigen::Vector3d moved = Eigen::Vector3d::Zero();
    if (k != anchor_) moved.head<kSpace>() = Moved(k);
    return R::Lever(moved);
  }

  Buffer<double> then_;  // Positions.
  std::array<Pose, kSamples> samples_;
  std::span<const Pose> now_;
  std::size_t anchor_ = 0;
  // The mean motion, as it acts on the two parts of a step.
  Eigen::Matrix<double, kSpace, kSpace> shift_map_;
  Eigen::Matrix<double, kTurns, kTurns> turn_map_;
  Position offset_;
};

}  // namespace

std::unique_ptr<Drift> Drift::Make(Group group) {
  return ForGroup(
      group, []<Group G>() -> std::unique_ptr<Drift> { return std::make_unique<GroupDrift<G>>(); });
}

}  // namespace pgo
