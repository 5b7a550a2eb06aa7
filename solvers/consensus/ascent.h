// The local search.
#pragma once

#include "pgobench/solvers/consensus/objective.h"

namespace pgo::consensus {

struct Ascent {
  enum Order { kByGain, kScalesFirst, kScalesOnly };

  Order order = kByGain;
  std::span<const Change> pinned;  // Changes that may not be undone.
  // It gives up when the moves in sight no longer promise to make up this many nats.
  double behind = -kUnbounded;
  bool may_slip = true;
};

// Makes moves for as long as they raise the log posterior.
void Climb(Objective& objective, const Ascent& ascent, Checked* state);

}  // namespace pgo::consensus
