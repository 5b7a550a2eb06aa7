// The ways in which files spell one pose.
#pragma once

#include <array>
#include <string>

#include "pgobench/graph/io/text.h"
#include "pgobench/graph/pose.h"

namespace pgo {

enum class Spelling {
  kXy,           // x y
  kXyz,          // x y z
  kPlanar,       // x y θ
  kEuler,        // x y z roll pitch yaw
  kQuaternion,   // x y z qx qy qz qw
  kWFirst,       // x y z qw qx qy qz
  kMatrix,       // [R t], row by row
  kSim3Expmap,   // Lie-algebra coordinates: rotation, translation, log scale
  kSim3Tangent,  // The same, translation first
  // Parts of a pose, which are only read.
  kOrientation,  // qw qx qy qz
  // A direction in the world, then in the body. As a pose: a rotation that takes the second to the
  // first, with the first for its translation.
  kDirections,
  // a b c d, where ax + by + cz + d = 0. As a pose: a frame on the plane, whose z is the normal.
  kPlane,
};

constexpr int FieldsOf(Spelling spelling) {
  switch (spelling) {
    case Spelling::kXy:
      return 2;
    case Spelling::kXyz:
    case Spelling::kPlanar:
      return 3;
    case Spelling::kOrientation:
    case Spelling::kPlane:
      return 4;
    case Spelling::kEuler:
    case Spelling::kDirections:
      return 6;
    case Spelling::kMatrix:
      return 12;
    default:
      return 7;
  }
}

using PoseFields = std::array<double, 12>;

// Rotations are normalized. One that is far from being a rotation means that the numbers are
// something else: both throw InputError with the cause, for the caller to add the place.
Pose PoseOfFields(const PoseFields& fields, Spelling spelling);
Pose PoseOfTransform(const Eigen::Matrix4d& transform);

// From the fields of a line that start at `first`.
Pose ReadPose(const LineReader& line, int first, Spelling spelling);
// The same, from these fields.
Pose ReadPose(const LineReader& line, const std::array<int, 12>& fields, Spelling spelling);
// Euler angles and kSim3Tangent are never written.
void AppendPose(const Pose& pose, Spelling spelling, std::string* out, char separator = ' ');

}  // namespace pgo
