// Registrations of varying quality under one stated covariance: most loops are as good as they
// claim, and a few are many times worse, with no gap between the two. All remain true.
#include <algorithm>
#include <cmath>

#include "pgobench/generators/faults/front_end.h"
#include "pgobench/generators/generator.h"

namespace pgo {
namespace {

// Student's t is a Gaussian whose variance is multiplied by ν / χ²(ν). A loop has one part of that
// variance already, so it gets the rest, if there is any.
void ThickenTails(const Options& options, std::uint64_t seed, Scenario* scenario) {
  PoseGraph& graph = scenario->graph;
  const int freedom = options.Int("dof");
  RandomStream random(seed, Draws::kTails);
  int loops = 0;
  for (Edge& edge : graph.edges) {
    if (IsStep(graph, edge)) continue;
    ++loops;
    double chi2 = 0;
    for (int k = 0; k < freedom; ++k) chi2 += std::pow(random.Normal(), 2);
    const double spread = options.Real("spread") * std::sqrt(std::max(freedom / chi2 - 1, 0.0));
    edge.measurement = WithNoise(graph.group, edge.measurement, edge.information, spread, random);
  }
  if (loops == 0) throw InputError("heavy-tail: the graph has no loops");
}

}  // namespace

void AddHeavyTailFault(GeneratorRegistry& registry) {
  registry.faults.Add(
      {"heavy-tail",
       "The errors of the loops get the tail of Student's t",
       {{"dof", 2, "Its degrees of freedom; fewer give a heavier tail", 1, 100},
        {"spread", 1.0, "Its scale, as a multiple of the stated standard deviations", 0, 1e3}},
       ThickenTails});
}

}  // namespace pgo
