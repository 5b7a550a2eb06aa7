// Finds the offset between two trajectories' clocks from their motion.
#pragma once

#include <optional>

#include "pgobench/graph/io/trajectory.h"

namespace pgo {

struct ClockOffset {
  double seconds = 0;  // To add to the estimate's times.
  // How many times better the motions agree at this offset than at none. Infinite if the
  // trajectories then hardly overlap.
  double gain = 1;
};

// Compares how far each has moved and turned in short spans of time, which depends on neither
// frames nor scale. Both need times, and must overlap for half of the shorter one. Gives nothing if
// no one offset stands out, as when the motion is steady or repeats.
std::optional<ClockOffset> FindClockOffset(const Trajectory& estimate, const Trajectory& reference);

}  // namespace pgo
