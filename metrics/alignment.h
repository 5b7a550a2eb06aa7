// Moves an estimate onto its reference. Both have one pose per matched pair.
#pragma once

#include <string_view>

#include "pgobench/graph/pose.h"

namespace pgo {

enum class Alignment {
  kNone,
  kOrigin,      // Puts the first poses together.
  kYaw,         // Translation and a turn about z, as suits visual-inertial estimates.
  kRigid,       // Umeyama (1991), on the positions.
  kSimilarity,  // The same, with scale.
};
// "none", "origin", "yaw", "se", "sim", in the enum's order.
const Strings& AlignmentNames();
Alignment ParseAlignment(std::string_view name);  // Throws InputError.

// Whether every pose lies in the plane z = 0 and turns about z alone.
bool IsPlanar(const Poses& poses);

// The T for which T · estimate is nearest the reference. Two planar trajectories are aligned within
// the plane, so a mirrored map is never flipped over into a good fit. Where positions leave the
// rotation open, as on a straight line, the orientations settle it.
Pose AlignmentTransform(const Poses& estimate, const Poses& reference, Alignment alignment);

// T · estimate, as rigid poses: scale moves the positions and is then set to 1.
Poses Transformed(const Pose& transform, const Poses& poses);
Poses Aligned(const Poses& estimate, const Poses& reference, Alignment alignment);

}  // namespace pgo
