// What a solution says of each factor, in one form for edges and priors.
#pragma once

#include <optional>

#include "pgobench/solvers/solution.h"

namespace pgo {

struct FactorVerdict {
  double weight = 1;
  double chi2 = 0;  // At the solution's poses, and at full weight.
  std::optional<double> evidence;

  bool IsRejected() const { return weight < kRejectedBelow; }
};

FactorVerdict VerdictOnEdge(const PoseGraph& graph, const Solution& solution, int edge);
FactorVerdict VerdictOnPrior(const PoseGraph& graph, const Solution& solution, int prior);

}  // namespace pgo
