// The explanations that the search starts from.
#pragma once

#include "pgobench/solvers/consensus/objective.h"

namespace pgo::consensus {

// Every loop is false, but for the best supported ones across the gaps in the odometry.
Explanation OdometryAlone(const Objective& objective);

// The common scale at which the most loops would gain by joining that explanation.
double LikeliestScale(Objective& objective, Explanation alone);

// Whether a map fits its loops only by crumpling the odometry.
bool IsCrumpled(const Factors& factors, const Poses& poses);

}  // namespace pgo::consensus
