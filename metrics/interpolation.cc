#include "pgobench/metrics/interpolation.h"

#include <algorithm>

#include "pgobench/metrics/statistics.h"

namespace pgo {

double UsualPeriod(std::span<const double> times) {
  std::vector<double> gaps;
  for (std::size_t k = 1; k < times.size(); ++k) {
    if (times[k] > times[k - 1]) gaps.push_back(times[k] - times[k - 1]);
  }
  return gaps.empty() ? 0 : MedianWithQuartiles(std::move(gaps)).value;
}

Interpolator::Interpolator(const Trajectory& trajectory, double max_gap)
    : trajectory_(&trajectory),
      max_gap_(max_gap > 0 ? max_gap : 3 * UsualPeriod(trajectory.times)) {}

std::optional<Pose> Interpolator::At(double time, double slack) const {
  const std::vector<double>& times = trajectory_->times;
  const Poses& poses = trajectory_->poses;
  const std::size_t next = std::ranges::upper_bound(times, time) - times.begin();
  const double since = next > 0 ? time - times[next - 1] : kUnbounded;
  const double until = next < times.size() ? times[next] - time : kUnbounded;
  if (since + until > max_gap_) {
    if (std::min(since, until) > slack) return std::nullopt;
    return poses[since <= until ? next - 1 : next];
  }
  const Pose& from = poses[next - 1];
  const Pose& to = poses[next];
  const double share = since / (since + until);
  return Pose{from.rotation.slerp(share, to.rotation).normalized(),
              from.translation + share * (to.translation - from.translation)};
}

}  // namespace pgo
