// A trajectory's pose at any time.
#pragma once

#include <optional>
#include <span>

#include "pgobench/graph/io/trajectory.h"

namespace pgo {

// The median of the positive gaps between ascending times, or 0 if there is none.
double UsualPeriod(std::span<const double> times);

// The trajectory must have times, and outlive this.
class Interpolator {
 public:
  // Gaps longer than `max_gap` seconds are dropouts, and are not bridged. 0 means three periods.
  explicit Interpolator(const Trajectory& trajectory, double max_gap = 0);

  // Along the straight line and the shortest turn between two poses. Beyond an end or in a dropout,
  // the nearest pose if that is within `slack` seconds.
  std::optional<Pose> At(double time, double slack = 0) const;

 private:
  const Trajectory* trajectory_;
  double max_gap_;
};

}  // namespace pgo
