// What a robust solver found among the loops, the odometry and the priors, in words.
#pragma once

#include <string>
#include <vector>

#include "pgobench/harness/inspect/verdict.h"
#include "pgobench/solvers/solution.h"

namespace pgo {

struct SuspectFactor {
  int index = 0;  // Among the edges, or among the priors.
  double chi2 = 0;
  double translation = 0;  // How far the map is from the measurement, in metres and radians.
  double rotation = 0;
  bool rejected = false;
};

// Each list has the rejected first, and then goes by falling χ².
struct Suspects {
  std::vector<SuspectFactor> loops;     // All of them.
  std::vector<SuspectFactor> odometry;  // Rejected, or far out from the noise of the rest.
  std::vector<SuspectFactor> priors;    // Rejected.
};
Suspects RankSuspects(const PoseGraph& graph, const Solution& map, double noise_scale);

struct FactorFinding {
  InspectVerdict verdict;
  std::string rejected;  // A phrase for what was rejected, such as "the false loops"; or empty.
};

FactorFinding JudgeLoops(const Suspects& suspects, const Solution& map, const std::string& solver);
FactorFinding JudgeOdometry(const PoseGraph& graph, const Suspects& suspects, const Solution& map,
                            const std::string& solver);
FactorFinding JudgePriors(const PoseGraph& graph, const Suspects& suspects,
                          const std::string& solver);

// "each step of the odometry is off by 0.002 m in x, 0 m in y and 0.057 degrees in heading"
std::string DescribeBias(Group group, const OdometryBias& bias);

}  // namespace pgo
