// What the commands that work on one graph share.
#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

#include "pgobench/graph/io/read_graph.h"

namespace pgo {

// GRAPH, and the options for reading it.
OptionSpecs GraphArgumentOptions();
// One catalogue name, or the files that together form the graph.
LoadedGraph ReadGraphArgument(const Strings& arguments, const Options& options, Cost cost);
// The given options, laid over those that go on past what `solve` would refuse, and count it.
Options LenientReading(const Options& given);

// To standard error.
void PrintNotices(const Strings& notices);
// One object on standard output.
void PrintJsonObject(const nlohmann::ordered_json& object);

// "se2, 943 poses, 1837 edges (942 odometry, 895 loops), 2 priors"
std::string DescribeGraph(const PoseGraph& graph);
// "12 -> 40 (robot.g2o: line 977)"
std::string DescribeEdge(const LoadedGraph& loaded, int edge);
// "on pose 12 (robot.g2o: line 980)"
std::string DescribePrior(const LoadedGraph& loaded, int prior);
// The group and the counts, with those of what reading assumed or left out.
nlohmann::ordered_json GraphJson(const LoadedGraph& loaded);
// Its index, ids and place.
nlohmann::ordered_json EdgeJson(const LoadedGraph& loaded, int edge);
nlohmann::ordered_json PriorJson(const LoadedGraph& loaded, int prior);

// Refuses, before any work, a file that could not be written or that is one of `inputs`.
void CheckOutputPath(const std::filesystem::path& path, const Strings& inputs);

}  // namespace pgo
