// Changes that no single move leads to, since they pay only once the rest of the explanation has
// given way.
#pragma once

#include <set>

#include "pgobench/solvers/consensus/objective.h"

namespace pgo::consensus {

// The slips, or else the false run, that are likeliest to be none, as changes to level 0. It adds
// their first factors to `tried`, and offers none of those again. Nothing comes back if none is
// plausible.
std::vector<Change> NextChallenge(const Objective& objective, const Checked& best,
                                  std::set<int>* tried);

// Factors that claim far too much hardly check each other, and their error shows in the others
// instead. So if two kinds of factor seem too tight, these are the scales at which the odometry,
// the loops and the priors in turn take all the blame.
std::vector<Scales> OtherBlames(const Checked& best);

}  // namespace pgo::consensus
