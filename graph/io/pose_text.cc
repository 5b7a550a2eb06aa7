#include "pgobench/graph/io/pose_text.h"

#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include <fmt/format.h>

#include "pgobench/graph/io/partial_priors.h"

namespace pgo {
namespace {

using KittiRows = Eigen::Map<Eigen::Matrix<double, 3, 4, Eigen::RowMajor>>;

// Wide enough for a rotation typed with one decimal, such as 0.7 0.7.
constexpr double kRotationSlack = 0.05;
constexpr double kLargestLogScale = 50;

Rotation UnitQuaternion(Rotation rotation) {
  const double length = rotation.norm();
  if (std::abs(length - 1) > kRotationSlack) {
    throw InputError(fmt::format(
        "the quaternion has length {:.4g}, not 1; check the order of the fields", length));
  }
  // Leaving a unit quaternion alone makes writing and reading it back exact.
  if (std::abs(length - 1) > 1e-15) rotation.coeffs() /= length;
  return rotation;
}

Pose MatrixPose(PoseFields fields) {
  const KittiRows rows(fields.data());
  const Eigen::Matrix3d matrix = rows.leftCols<3>();
  const double defect = (matrix.transpose() * matrix - Eigen::Matrix3d::Identity()).norm();
  if (!(defect <= kRotationSlack) || matrix.determinant() < 0) {
    throw InputError(
        "the first three columns of [R t] are not a rotation; the matrix must be row by row");
  }
  // Two Newton steps towards the nearest rotation, at a fraction of the cost of an SVD.
  Eigen::Matrix3d nearest = matrix;
  for (int step = 0; step < 2; ++step) {
    nearest = 1.5 * nearest - 0.5 * nearest * (nearest.transpose() * nearest);
  }
  return {Rotation(nearest).normalized(), rows.col(3)};
}

Pose Sim3Pose(const double* translation, const double* rotation, double log_scale) {
  SmallVector tangent(7);
  tangent << translation[0], translation[1], translation[2], rotation[0], rotation[1], rotation[2],
      log_scale;
  const Pose pose = Exp(Group::kSim3, tangent);
  if (std::abs(log_scale) > kLargestLogScale || !IsFinite(pose)) {
    throw InputError("these are not the Lie-algebra coordinates of a usable Sim(3) pose");
  }
  return pose;
}

double LengthOfDirection(const Eigen::Vector3d& direction) {
  constexpr double kShortest = 1e-9;
  if (direction.norm() < kShortest) throw InputError("a direction or normal has length zero");
  return direction.norm();
}

Pose DirectionsPose(const Eigen::Vector3d& in_world, const Eigen::Vector3d& in_body) {
  const Eigen::Vector3d unit = in_world / LengthOfDirection(in_world);
  return {ShortestTurn(in_body / LengthOfDirection(in_body), unit), unit};
}

Pose PlanePose(const Eigen::Vector3d& normal, double offset) {
  const double length = LengthOfDirection(normal);
  return {ShortestTurn(Eigen::Vector3d::UnitZ(), normal / length),
          -offset / length * (normal / length)};
}

// The trip through a quaternion moves an angle's last bit. If a short decimal gives this very
// quaternion, that is the angle that was read.
double ShortestYaw(const Rotation& rotation) {
  const double yaw = Yaw(rotation);
  std::array<char, 32> digits;
  const char* end =
      std::to_chars(digits.begin(), digits.end(), yaw, std::chars_format::scientific, 14).ptr;
  double rounded = yaw;
  std::from_chars(digits.data(), end, rounded);
  if (rounded == yaw || std::abs(rounded - yaw) > 1e-15 * std::abs(yaw)) return yaw;
  return PlanarPose(0, 0, rounded).rotation.coeffs() == rotation.coeffs() ? rounded : yaw;
}

PoseFields SpelledFields(const Pose& pose, Spelling spelling) {
  const Eigen::Vector3d& t = pose.translation;
  const Rotation& q = pose.rotation;
  switch (spelling) {
    case Spelling::kPlanar:
      return {t.x(), t.y(), ShortestYaw(q)};
    case Spelling::kXy:
    case Spelling::kXyz:
    case Spelling::kQuaternion:
      return {t.x(), t.y(), t.z(), q.x(), q.y(), q.z(), q.w()};
    case Spelling::kWFirst:
      return {t.x(), t.y(), t.z(), q.w(), q.x(), q.y(), q.z()};
    case Spelling::kMatrix: {
      PoseFields fields;
      KittiRows(fields.data()) << q.toRotationMatrix(), t;
      return fields;
    }
    case Spelling::kSim3Expmap: {
      const SmallVector v = Log(Group::kSim3, pose);
      return {v[3], v[4], v[5], v[0], v[1], v[2], v[6]};
    }
    default:
      throw std::logic_error("this spelling is only read");
  }
}

}  // namespace

Pose ReadPose(const LineReader& line, int first, Spelling spelling) {
  std::array<int, 12> fields;
  std::iota(fields.begin(), fields.end(), first);
  return ReadPose(line, fields, spelling);
}

Pose ReadPose(const LineReader& line, const std::array<int, 12>& fields, Spelling spelling) {
  PoseFields v{};
  for (int k = 0; k < FieldsOf(spelling); ++k) v[k] = line.Real(fields[k]);
  try {
    return PoseOfFields(v, spelling);
  } catch (const InputError& error) {
    line.Fail(error.what());
  }
}

Pose PoseOfTransform(const Eigen::Matrix4d& transform) {
  // Wide enough for single precision, and for an inverse that was computed numerically.
  constexpr double kLastRowSlack = 1e-4;
  if (!((transform.row(3) - Eigen::RowVector4d::UnitW()).norm() <= kLastRowSlack)) {
    throw InputError("the last row of the 4x4 matrix is not 0 0 0 1; is it transposed?");
  }
  PoseFields fields;
  KittiRows(fields.data()) = transform.topRows<3>();
  return MatrixPose(fields);
}

Pose PoseOfFields(const PoseFields& v, Spelling spelling) {
  const Eigen::Vector3d position(v[0], v[1], v[2]);
  switch (spelling) {
    case Spelling::kPlanar:
      return PlanarPose(v[0], v[1], v[2]);
    case Spelling::kEuler:
      return {FromEuler(v[3], v[4], v[5]), position};
    case Spelling::kQuaternion:
      return {UnitQuaternion({v[6], v[3], v[4], v[5]}), position};
    case Spelling::kWFirst:
      return {UnitQuaternion({v[3], v[4], v[5], v[6]}), position};
    case Spelling::kMatrix:
      return MatrixPose(v);
    case Spelling::kSim3Expmap:
      return Sim3Pose(&v[3], v.data(), v[6]);
    case Spelling::kSim3Tangent:
      return Sim3Pose(v.data(), &v[3], v[6]);
    case Spelling::kOrientation:
      return {UnitQuaternion({v[0], v[1], v[2], v[3]})};
    case Spelling::kDirections:
      return DirectionsPose(position, {v[3], v[4], v[5]});
    case Spelling::kPlane:
      return PlanePose(position, v[3]);
    default:
      return {.translation = position};
  }
}

void AppendPose(const Pose& pose, Spelling spelling, std::string* out, char separator) {
  const PoseFields fields = SpelledFields(pose, spelling);
  AppendReals(std::span(fields).first(FieldsOf(spelling)), out, separator);
}

}  // namespace pgo
