#pragma once

#include <optional>

#include "pgobench/solvers/consensus/clusters.h"
#include "pgobench/solvers/local/optimizer.h"

namespace pgo::consensus {

enum class Cleanliness {
  kClean,
  kNearlyClean,  // A few checks in a thousand stand out.
  kDirty,
};

struct FirstLook {
  Cleanliness cleanliness;
  Solution solution;  // Finished only if clean. It has no poses if the solve was hopeless.
  std::optional<LoopLinks> links;  // If the look needed them.
};

// Solves with every loop kept, and sees whether anything stands out. Most graphs are clean, and
// this settles them with one solve and one selected inversion.
FirstLook LookAtWhole(Workspace& workspace);

// Takes a first look's solution the rest of the way, as least-squares would.
Solution FinishWhole(Workspace& workspace, Solution solution);

}  // namespace pgo::consensus
