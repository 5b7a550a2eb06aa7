// Whether a graph's noise is what its covariances say.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "pgobench/harness/inspect/kept_fit.h"
#include "pgobench/harness/inspect/verdict.h"

namespace pgo {

// Standard deviations that are right within this factor are as good as most front-ends give.
inline constexpr double kTolerableNoiseRatio = 3;
// A fit this good, per degree of freedom, shows only the digits of the file.
inline constexpr double kExactFit = 1e-10;
inline constexpr double kChanceOfFalseAlarm = 1e-3;

struct CovarianceFinding {
  InspectVerdict verdict;
  std::string cause;  // A phrase, if they move the map and are not just all off alike.
};

// By class if `map` has noise estimates, and otherwise from the overall scale of `fit`.
CovarianceFinding JudgeCovariances(const Solution& map, const KeptFit& fit, int threads = 1);

// "far loops in rotation"
std::string NameOfClass(const NoiseEstimate& noise);

// The classes pooled into "odometry", "loop" and "prior", without those of a parked robot.
std::vector<NoiseEstimate> NoiseByKind(std::span<const NoiseEstimate> noise);

}  // namespace pgo
