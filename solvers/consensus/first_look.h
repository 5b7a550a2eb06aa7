// Most graphs are clean, and one solve and one selected inversion settle them.
#pragma once

#include <optional>

#include "pgobench/solvers/consensus/moves.h"

namespace pgo::consensus {

// Least squares of all factors, for a few steps. It has no poses if the graph fills in so heavily
// that false loops must be the cause.
Solution SolveWhole(Workspace& workspace, const Factors& factors);

// The log odds of each factor's fault and the noise of each class, if nothing in the map of all
// factors stands out from one common scale of noise. The workspace is that of the factors' graph.
struct CleanBill {
  std::vector<double> log_odds;
  Checked checked;
};
std::optional<CleanBill> LookForFaults(Workspace& workspace, const Factors& factors,
                                       const Poses& whole);

}  // namespace pgo::consensus
