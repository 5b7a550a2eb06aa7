// Existing loops get a random measurement, as in the studies of graduated non-convexity (Yang et
// al. 2020; Antonante et al. 2021). The distribution is our choice.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "pgobench/generators/generator.h"
#include "pgobench/generators/outliers/false_loops.h"
#include "pgobench/generators/random_pose.h"

namespace pgo {
namespace {

double RmsEdgeLength(const PoseGraph& graph) {
  double sum = 0;
  for (const Edge& edge : graph.edges) sum += edge.measurement.translation.squaredNorm();
  return std::sqrt(sum / graph.edges.size());
}

void SpoilLoops(const Options& options, std::uint64_t seed, const Poses&, Scenario* scenario) {
  if (options.Given("count") && options.Given("fraction")) {
    throw InputError("spoiled: give count or fraction, not both");
  }
  if (options.Given("share") && (options.Given("count") || options.Given("fraction"))) {
    throw InputError("spoiled: share stands in place of count and fraction; give just one");
  }
  LabelRestAsTrue(scenario);
  PoseGraph& graph = scenario->graph;
  std::vector<int> loops;
  for (std::size_t k = 0; k < graph.edges.size(); ++k) {
    if (!graph.edges[k].trusted && !scenario->is_false[k]) loops.push_back(k);
  }
  const double part =
      options.Given("share")
          ? options.Real("share") * std::ranges::count(graph.edges, false, &Edge::trusted)
          : options.Real("fraction") * loops.size();
  const std::size_t count = options.Given("count") ? options.Int("count") : std::lround(part);
  if (count > loops.size()) {
    throw InputError(fmt::format(
        "spoiled: count is {}, but the graph has {} true loops; lower it, or give fraction", count,
        loops.size()));
  }
  if (count == 0) return;
  const double given_sigma = options.Real("translation_sigma");
  const double sigma = given_sigma > 0 ? given_sigma : 3 * RmsEdgeLength(graph);
  // A larger count spoils the same loops in the same way, and more.
  RandomStream random(seed, Draws::kOutliers);
  random.Shuffle(&loops);
  loops.resize(count);
  for (const int loop : loops) {
    Pose& measurement = graph.edges[loop].measurement;
    measurement.translation = sigma * NormalTranslation(graph.group, random);
    measurement.rotation = UniformRotation(graph.group, random);
    if (graph.group == Group::kSim3) measurement.scale = std::exp(random.Uniform(-1, 1));
    scenario->is_false[loop] = true;
  }
}

}  // namespace

void AddSpoiledPolicy(GeneratorRegistry& registry) {
  registry.policies.Add({"spoiled",
                         "Existing loops get a uniform rotation and a random translation",
                         {{"count", 0, "Loops to spoil, in place of fraction", 0, 1e9},
                          {"fraction", 0.25, "Share of the true loops to spoil", 0, 1},
                          {"share", 0.0, "Share of all loops to spoil, in place of fraction", 0, 1},
                          {"translation_sigma", 0.0,
                           "Spread per axis, in metres; 0: three RMS edge lengths", 0, 1e6}},
                         SpoilLoops});
}

}  // namespace pgo
