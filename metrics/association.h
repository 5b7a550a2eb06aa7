// Decides which pose of an estimate goes with which pose of a reference.
#pragma once

#include <span>
#include <vector>

#include "pgobench/graph/io/trajectory.h"

namespace pgo {

// Indices, one of each per pair, in the order of time or id.
struct Matches {
  std::vector<int> estimate;
  std::vector<int> reference;
};

// As evo does it: each stamp of the shorter list (the estimate, if equal) takes the nearest of the
// other, if within `max_difference` seconds. `offset` is added to the estimate's. Both ascend.
Matches MatchByTime(std::span<const double> estimate, std::span<const double> reference,
                    double max_difference = 0.01, double offset = 0);
// Both ascend.
Matches MatchById(std::span<const PoseId> estimate, std::span<const PoseId> reference);

Poses SelectPoses(const Poses& poses, std::span<const int> indices);

// One pose of each per pair.
struct MatchedPoses {
  Poses estimate;
  Poses reference;
};

// The trajectory with the higher rate (the reference, if equal) is interpolated at the other's
// times. `max_gap` and `slack` are the Interpolator's, and `offset` is added to the estimate's
// times.
MatchedPoses MatchByInterpolation(const Trajectory& estimate, const Trajectory& reference,
                                  double offset = 0, double max_gap = 0, double slack = 0.01);

}  // namespace pgo
