// What a set of kept edges says about every loop, to first order around its optimum.
#pragma once

#include <vector>

#include "pgobench/solvers/consensus/check.h"
#include "pgobench/solvers/consensus/spreads.h"
#include "pgobench/solvers/workspace.h"

namespace pgo::consensus {

struct Checks {
  // A kept edge is checked against the others, as if it were left out. Of the odometry, only the
  // first edge of each bare stretch is checked: the rest of the stretch would say the same.
  std::vector<Check> edges;
  // Of each cluster: all its edges are let move as one rigid body, and that motion is the
  // innovation.
  std::vector<Check> clusters;
  std::vector<Check> candidates;
};

// The workspace has the kept edges, and `poses` is their optimum. `clusters` are lists of those
// edges. `candidates` are further edges between the same poses.
Checks CheckAll(Workspace& kept, const Poses& poses, const Spreads& spreads,
                const std::vector<std::vector<int>>& clusters = {},
                const std::vector<const Edge*>& candidates = {});

}  // namespace pgo::consensus
