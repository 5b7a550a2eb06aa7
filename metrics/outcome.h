#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "pgobench/graph/pose_graph.h"

namespace pgo {

// What a metric may look at: a solver's answer, and what was kept from the solver.
struct Outcome {
  const PoseGraph& graph;
  const std::vector<bool>& is_false;  // Per edge. Empty if nobody knows.
  const Reference& truth;             // Empty if unknown.
  // The best known optimum without the false factors, for every pose: the oracle's map. The first
  // call solves for it.
  std::function<const Reference&()> optimum;
  Cost cost;  // The one that the trial is scored under.

  const Poses& start;  // Empty if the solver used none.
  const Poses& poses;
  const std::vector<double>& weights;  // Per edge.
  // What was measured or reported, where it was: "seconds", "iterations", "memory", "conflicts",
  // "certified", "lower_bound", "suboptimality", "phase.NAME" and "statistic.NAME".
  std::map<std::string, double> figures;

  std::vector<bool> prior_is_false;   // Per prior. Empty if none is known to be false.
  std::vector<double> prior_weights;  // Per prior. Empty if all are kept.
  // For a missing truth: the optimum from before any faults and outliers. Unset, it is `optimum`.
  std::function<const Reference&()> stand_in;

  // What errors are measured against.
  const Reference& reference() const {
    return !truth.empty() ? truth : stand_in ? stand_in() : optimum();
  }
};

}  // namespace pgo
