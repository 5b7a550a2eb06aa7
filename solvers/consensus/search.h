#pragma once

#include "pgobench/solvers/consensus/objective.h"

namespace pgo::consensus {

struct Finding {
  Checked best;
  std::vector<Checked> rivals;  // The close calls that were met on the way.
};

// `whole` is the least-squares map of all factors, or empty if that is hopeless.
Finding Search(Objective& objective, const Poses& whole);

}  // namespace pgo::consensus
