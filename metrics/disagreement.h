// Tells a difference of convention between two trajectories from an error of the estimate.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pgobench/metrics/alignment.h"
#include "pgobench/metrics/association.h"

namespace pgo {

// Kinds of figure, as bits. The relative ones are the RPE, Kümmerle's error and the KITTI drift.
enum Figures : unsigned {
  kAteTranslation = 1,
  kAteRotation = 2,
  kRelativeTranslation = 4,
  kRelativeRotation = 8,
  kFiguresOfOrientation = kAteRotation | kRelativeTranslation | kRelativeRotation,
  kAllFigures = kAteTranslation | kFiguresOfOrientation,
};

struct Disagreement {
  // "no-orientations", "clock", "quaternion-order", "inverted", "body-turn", "lever-arm" or
  // "scale".
  std::string cause;
  std::string message;   // With the option that gives the right figures.
  unsigned figures = 0;  // Those that would mislead.
};

// A convention is blamed only if it accounts for all but this share of the error.
inline constexpr double kUnexplainedShare = 0.25;

// Whether the clocks differ by more than `tolerance` seconds.
std::optional<Disagreement> ClockDisagreement(const Trajectory& estimate,
                                              const Trajectory& reference, double tolerance);

// Whether orientations that never change stand in for ones that nobody measured.
bool HasPlaceholderOrientations(const Poses& poses, const Poses& other);

// What was read, and what the user has said of the frames.
struct Conventions {
  TrajectoryFormat estimate_format = TrajectoryFormat::kTum;
  TrajectoryFormat reference_format = TrajectoryFormat::kTum;
  bool estimate_oriented = true;
  bool reference_oriented = true;
  Pose mounting;
  Alignment alignment = Alignment::kRigid;
};

// In the order of a quaternion's fields, the direction of the poses, the body's frame and the
// scale.
std::vector<Disagreement> FrameDisagreements(const MatchedPoses& matched,
                                             const Conventions& conventions);

}  // namespace pgo
