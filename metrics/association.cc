#include "pgobench/metrics/association.h"

#include <algorithm>
#include <cmath>

#include "pgobench/metrics/interpolation.h"

namespace pgo {
namespace {

// The first of the stamps nearest to `time`.
int NearestStamp(std::span<const double> stamps, double time) {
  auto nearest = std::ranges::lower_bound(stamps, time);
  if (nearest == stamps.end() ||
      (nearest != stamps.begin() && time - nearest[-1] <= *nearest - time)) {
    nearest = std::ranges::lower_bound(stamps, nearest[-1]);
  }
  return nearest - stamps.begin();
}

}  // namespace

Matches MatchByTime(std::span<const double> estimate, std::span<const double> reference,
                    double max_difference, double offset) {
  std::vector<double> shifted(estimate.begin(), estimate.end());
  for (double& time : shifted) time += offset;
  std::span<const double> fewer = shifted;
  std::span<const double> more = reference;
  const bool reference_leads = more.size() < fewer.size();
  if (reference_leads) std::swap(fewer, more);
  Matches matches;
  for (int k = 0; k < fewer.size(); ++k) {
    const int nearest = NearestStamp(more, fewer[k]);
    if (std::abs(more[nearest] - fewer[k]) > max_difference) continue;
    matches.estimate.push_back(reference_leads ? nearest : k);
    matches.reference.push_back(reference_leads ? k : nearest);
  }
  return matches;
}

Matches MatchById(std::span<const PoseId> estimate, std::span<const PoseId> reference) {
  Matches matches;
  for (int e = 0, r = 0; e < estimate.size() && r < reference.size();) {
    if (estimate[e] == reference[r]) {
      matches.estimate.push_back(e++);
      matches.reference.push_back(r++);
    } else {
      ++(estimate[e] < reference[r] ? e : r);
    }
  }
  return matches;
}

Poses SelectPoses(const Poses& poses, std::span<const int> indices) {
  Poses selected;
  selected.reserve(indices.size());
  for (const int index : indices) selected.push_back(poses[index]);
  return selected;
}

MatchedPoses MatchByInterpolation(const Trajectory& estimate, const Trajectory& reference,
                                  double offset, double max_gap, double slack) {
  const bool reference_leads = UsualPeriod(reference.times) > 1.01 * UsualPeriod(estimate.times);
  const Trajectory& sparse = reference_leads ? reference : estimate;
  const Interpolator dense(reference_leads ? estimate : reference, max_gap);
  MatchedPoses matched;
  for (std::size_t k = 0; k < sparse.times.size(); ++k) {
    const auto pose = dense.At(sparse.times[k] + (reference_leads ? -offset : offset), slack);
    if (!pose) continue;
    matched.estimate.push_back(reference_leads ? *pose : sparse.poses[k]);
    matched.reference.push_back(reference_leads ? sparse.poses[k] : *pose);
  }
  return matched;
}

}  // namespace pgo
