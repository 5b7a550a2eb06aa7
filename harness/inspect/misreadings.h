// Mistakes in writing a graph that make many sound factors look false. Each is tested by mending
// it, and seeing whether the robust solver then explains the graph better.
#pragma once

#include <optional>
#include <string>

#include "pgobench/harness/inspect/kept_fit.h"
#include "pgobench/solvers/solver.h"

namespace pgo {

struct Misreading {
  std::string name;   // "second-fix" or "inverted-loops".
  std::string cause;  // A phrase, such as "the second FIX, on pose 100".
  std::string text;   // The evidence, and the way on.
};

// `map` is the robust solver's answer for the graph as written, and `fit` is made from it. A cheap
// test comes before each further solve, so false loops alone cost none.
std::optional<Misreading> FindMisreading(const PoseGraph& graph, const Solution& map,
                                         const KeptFit& fit, const SolveRequest& robust,
                                         const SolverRegistry& registry);

}  // namespace pgo
