// Finds the vertices that constrain nothing, which takes all of a graph's records.
#pragma once

#include <string>
#include <string_view>

#include "pgobench/graph/io/record_sink.h"

namespace pgo {

std::string WhyLandmarkIsRefused(std::string_view tag);

// Fills in the records' `other_vertices` and `fixed_planes`. A prior on a point and a sighting of
// a plane that is not fixed are landmark records: they are refused, or skipped.
void SettleLandmarks(GraphSource* source, Records* records, RecordSink* sink, LoadedGraph* loaded);

// Fills in `unused_poses`, and passes over their vertices unless `keep` is set. A file of vertices
// alone is a trajectory, and has none.
void SettleUnusedPoses(bool keep, GraphSource* source, Records* records, Strings* notices);

}  // namespace pgo
