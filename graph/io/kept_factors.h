// A choice among a graph's factors, such as those that a robust solver did not reject.
#pragma once

#include <vector>

#include "pgobench/graph/pose_graph.h"

namespace pgo {

// An empty list keeps all of its kind.
struct KeptFactors {
  std::vector<bool> edges;
  std::vector<bool> priors;

  bool HasEdge(std::size_t edge) const { return edges.empty() || edges[edge]; }
  bool HasPrior(std::size_t prior) const { return priors.empty() || priors[prior]; }
};

PoseGraph KeepFactors(const PoseGraph& graph, const KeptFactors& keep);

struct RestoredFactors {
  std::vector<int> edges;
  std::vector<int> priors;
};

// Takes back the factors without which the graph would have more loose pieces than it has whole:
// for each gap the edge that fits these poses best, and failing that the piece's priors.
RestoredFactors RestoreLinks(const PoseGraph& graph, Cost cost, const Poses& poses,
                             KeptFactors* keep);

}  // namespace pgo
