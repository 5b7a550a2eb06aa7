#pragma once

#include <optional>
#include <vector>

#include "pgobench/solvers/consensus/clusters.h"
#include "pgobench/solvers/consensus/hypothesis.h"

namespace pgo::consensus {

struct Finding {
  Hypothesis hypothesis;
  std::vector<Conflict> conflicts;  // Closest first. Their other maps are not yet polished.
};

// Grows a set of loops out from the odometry, surest first, dropping whatever the others come to
// contradict, and then hears challenges. Given the optimum of a graph that is nearly clean, it
// starts from all loops instead. The edges are sorted by lower pose, then by higher.
Finding Search(Workspace& workspace, const Poses* nearly_clean,
               std::optional<LoopLinks> known_links = {});

}  // namespace pgo::consensus
