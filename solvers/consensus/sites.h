#pragma once

#include <span>
#include <vector>

#include "pgobench/solvers/consensus/explanation.h"

namespace pgo::consensus {

// Loops, or priors, that follow each other along the path and agree, in the order of the path. A
// front-end that confuses two places keeps confusing them for a while, so a run is one piece of
// evidence, not many.
using Run = std::vector<int>;
// The runs that join the same two places, whether they agree or not.
using Site = std::vector<Run>;
using Sites = std::vector<Site>;

// Every factor that may leave the graph is in one run. The graph's edges must be sorted by lower
// pose, then by higher, and its priors by pose. This also marks the odometry that lies bare. The
// result does not depend on the overall scale of the covariances.
Sites FindSites(Factors* factors);

int CountKept(std::span<const int> run, std::span<const Level> levels);
int CountKept(const Site& site, std::span<const Level> levels);

}  // namespace pgo::consensus
