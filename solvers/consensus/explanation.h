// One explanation of a graph: how noisy each factor is, which are false, and the map that follows.
// docs/consensus.md gives the model.
#pragma once

#include <cstdint>
#include <vector>

#include "pgobench/solvers/consensus/scales.h"
#include "pgobench/solvers/consensus/spreads.h"

namespace pgo::consensus {

using Level = std::int16_t;
inline constexpr Level kFalse = -1;  // Out of the graph.

constexpr double VarianceAt(int level) {
  double variance = 1;
  for (int k = 0; k < level; ++k) variance *= kLevelRatio;
  return variance;
}

// Whether a factor at this level is at fault, rather than merely noisy.
constexpr bool IsGross(int level) { return level == kFalse || level >= kGrossLevel; }

struct Explanation {
  std::vector<Level> levels;  // Per factor.
  Scales scales;

  // What follows from those, once fitted.
  Poses poses;
  Eigen::VectorXd drift;  // Each robot's bias per step.
  Spreads spreads;
  // The log likelihood of the kept factors with the map integrated out, and the log prior of the
  // levels and labels.
  double log_density = 0;
};

}  // namespace pgo::consensus
