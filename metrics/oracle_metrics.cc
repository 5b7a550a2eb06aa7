// A map's error beside two yardsticks, which make graphs of any size and noise comparable: the
// oracle, which is told the false factors, and the odometry, which uses no loop at all.

#include <algorithm>
#include <cmath>

#include "pgobench/metrics/map_errors.h"
#include "pgobench/metrics/metric.h"

namespace pgo {
namespace {

// Undefined where the yardstick is the reference itself, as the oracle is when a graph without
// truth only gains false loops.
double ErrorOver(const Poses& yardstick, const Outcome& outcome, const Options& options) {
  constexpr double kRounding = 1e-9;  // As a share of the map's radius.
  const double unit = PositionError(outcome, yardstick, options);
  if (unit <= kRounding * RmsRadius(ChosenReference(outcome, options).poses)) return kUndefined;
  return PositionError(outcome, outcome.poses, options) / unit;
}

double OverOracle(const Outcome& outcome, const Options& options) {
  return ErrorOver(outcome.optimum().poses, outcome, options);
}

double IsNearOracle(const Outcome& outcome, const Options& options) {
  const double ratio = OverOracle(outcome, options);
  if (std::isnan(ratio)) return kUndefined;
  const auto conflicts = outcome.figures.find("conflicts");
  const bool warned = conflicts != outcome.figures.end() && conflicts->second > 0;
  return ratio <= options.Real("factor") || (warned && options.Bool("or_conflict"));
}

// Empty unless odometry leads from the first pose to the last.
Poses DeadReckoning(const PoseGraph& graph) {
  std::vector<const Edge*> step_into(graph.size());
  for (const Edge& edge : graph.edges) {
    if (edge.trusted && std::abs(edge.from - edge.to) == 1) {
      step_into[std::max(edge.from, edge.to)] = &edge;
    }
  }
  Poses path = {graph.poses.front()};
  for (int pose = 1; pose < graph.size(); ++pose) {
    const Edge* step = step_into[pose];
    if (!step) return {};
    path.push_back(path.back() *
                   (step->to == pose ? step->measurement : Inverse(step->measurement)));
    path.back().rotation.normalize();
  }
  return path;
}

}  // namespace

void AddOracleMetrics(MetricRegistry& registry) {
  PartList<Metric>& metrics = registry.metrics;
  metrics.Add({"ate_oracle", "The ATE of the oracle: least squares without the false factors",
               MapErrorOptions(), [](const Outcome& outcome, const Options& options) {
                 return PositionError(outcome, outcome.optimum().poses, options);
               }});
  metrics.Add(
      {"over_oracle", "The ATE as a multiple of the oracle's", MapErrorOptions(), OverOracle});
  metrics.Add({"near_oracle", "Whether the ATE is within a factor of the oracle's",
               MapErrorOptions() +
                   OptionSpecs{{"factor", 1.5, "The multiple allowed", kPositive},
                               {"or_conflict", false, "A reported conflict counts as yes too"}},
               IsNearOracle, Better::kHigher, MetricKind::kRate});
  metrics.Add({"over_odometry", "The ATE as a multiple of that of one robot's chained odometry",
               MapErrorOptions(), [](const Outcome& outcome, const Options& options) {
                 return ErrorOver(DeadReckoning(outcome.graph), outcome, options);
               }});
}

}  // namespace pgo
