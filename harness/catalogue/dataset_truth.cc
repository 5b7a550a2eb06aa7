#include "pgobench/harness/catalogue/dataset_truth.h"

#include <fmt/format.h>

#include "pgobench/harness/catalogue/dataset_files.h"
#include "pgobench/harness/catalogue/read_dataset.h"
#include "pgobench/metrics/alignment.h"

namespace pgo {

Trajectory TruthOfDataset(const Dataset& dataset, const Trajectory& estimate) {
  const LoadedGraph read = ReadDataset(dataset);
  if (read.truth.empty())
    throw InputError(fmt::format("dataset '{}' has no ground truth", dataset.name));
  Trajectory truth{.poses = read.truth.poses, .format = TrajectoryFormat::kGraph};
  if (dataset.truth_format == "kitti-cameras" && !IsPlanar(estimate.poses))
    truth = ParseTrajectory(ObtainFile(dataset.truth_files.at(0)), TrajectoryFormat::kKitti);
  for (const int pose : read.truth.indices) truth.ids.push_back(read.graph.ids[pose]);
  return truth;
}

}  // namespace pgo
