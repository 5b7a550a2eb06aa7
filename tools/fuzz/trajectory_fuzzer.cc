// Any bytes are either refused with an InputError or give finite poses in order. The first byte
// chooses the format.
#include <algorithm>
#include <cstdlib>

#include "pgobench/graph/io/trajectory.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const auto format =
      static_cast<pgo::TrajectoryFormat>(data[0] % pgo::TrajectoryFormatNames().size());
  try {
    const pgo::Trajectory stamps = pgo::ParseTimes({"times", {data + 1, data + size}}, data[0] % 4);
    if (!std::ranges::is_sorted(stamps.times)) std::abort();
  } catch (const pgo::InputError&) {  // NOLINT(bugprone-empty-catch): it may be a trajectory.
  }
  try {
    const pgo::Trajectory read = pgo::ParseTrajectory({"input", {data + 1, data + size}}, format);
    const auto one_each = [&](const auto& stamps) {
      return stamps.empty() ||
             (stamps.size() == read.poses.size() && std::ranges::is_sorted(stamps));
    };
    if (!std::ranges::all_of(read.poses, pgo::IsFinite) || !one_each(read.times) ||
        !one_each(read.ids))
      std::abort();
    const std::string written = FormatTrajectory(read, pgo::TrajectoryFormat::kTum);
    if (pgo::ParseTrajectory({"written", written}).poses.size() != read.poses.size()) std::abort();
  } catch (const pgo::InputError&) {
    return 0;
  }
  return 0;
}
