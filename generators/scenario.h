#pragma once

#include <vector>

#include "pgobench/graph/pose_graph.h"

namespace pgo {

// A graph, with what a solver must not see.
struct Scenario {
  PoseGraph graph;
  Reference truth;             // Empty if unknown.
  std::vector<bool> is_false;  // Per edge. Empty if nobody knows, as for a real front-end's loops.
  std::vector<bool> prior_is_false;  // Per prior. Empty if none is known to be false.

  // Whether the factor is known to be false.
  bool IsFalse(std::size_t edge) const { return !is_false.empty() && is_false[edge]; }
  bool IsFalsePrior(std::size_t prior) const {
    return !prior_is_false.empty() && prior_is_false[prior];
  }
};

}  // namespace pgo
