// The changes that an explanation's innovations suggest, each with the gain that it promises.
#pragma once

#include "pgobench/solvers/consensus/laplace.h"

namespace pgo::consensus {

// A fitted explanation with its innovations.
struct Checked {
  Explanation explanation;
  Innovations innovations;
};

struct Change {
  int factor = 0;
  Level level = 0;
};

struct Move {
  std::vector<Change> changes;
  double gain = 0;  // In log posterior, to first order.
  bool loosens = false;
  // Whether it takes back a site's first loops, or drops its last.
  bool places = false;
  // Of a move that takes back false factors: the member whose innovation stands for all, and what
  // its density as a false one and the labels' prior add to the gain.
  int median = -1;
  double if_false = 0;
  double labels = 0;
};

// Those that promise more than `least_gain`, the best first: a factor takes another level, becomes
// false or becomes true, or a run does so as a whole.
std::vector<Move> ProposeMoves(const Factors& factors, const Sites& sites, const Checked& state,
                               double least_gain);

// For each factor, the log odds that it is at fault, with all others as they are.
std::vector<double> LogOddsOfFault(const Factors& factors, const Sites& sites,
                                   const Checked& state);

}  // namespace pgo::consensus
