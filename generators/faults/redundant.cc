// Some front-ends tie each keyframe to several predecessors by edges that they compute from their
// own trajectory. These repeat the odometry's errors exactly, and pass for independent evidence.
#include <algorithm>

#include "pgobench/generators/faults/front_end.h"
#include "pgobench/generators/generator.h"
#include "pgobench/generators/scenes/survey.h"

namespace pgo {
namespace {

void AddRedundantEdges(const Options& options, std::uint64_t /*seed*/, Scenario* scenario) {
  const PoseGraph& graph = scenario->graph;
  RequireSteps(graph, "redundant");
  const int reach = options.Int("predecessors");
  RequireRoomForEdges(graph.edges.size() + graph.ids.size() * (reach - 1), "predecessors");
  std::vector<int> step_into(graph.size(), -1);
  for (int k = graph.edges.size() - 1; k >= 0; --k) {
    const Edge& edge = graph.edges[k];
    if (IsStep(graph, edge)) step_into[std::max(edge.from, edge.to)] = k;
  }
  for (int pose = 1; pose < graph.size(); ++pose) {
    Pose motion;
    bool is_false = false;  // An edge across a slip repeats that too.
    for (int back = 1; back <= reach && step_into[pose - back + 1] >= 0; ++back) {
      const int step = step_into[pose - back + 1];
      motion = ForwardMotion(graph.edges[step]) * motion;
      is_false |= scenario->IsFalse(step);
      if (back == 1) continue;
      AppendEdge({pose - back, pose, motion, graph.edges[step].information}, is_false, scenario);
    }
  }
}

}  // namespace

void AddRedundantFault(GeneratorRegistry& registry) {
  registry.faults.Add(
      {"redundant",
       "Each pose is tied to its predecessors by edges that agree exactly",
       {{"predecessors", 3, "How many, counting that of its odometry edge", 1, 100}},
       AddRedundantEdges});
}

}  // namespace pgo
