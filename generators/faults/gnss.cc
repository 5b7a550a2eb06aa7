// Satellite fixes as priors on position. While the receiver passes a reflecting facade, a run of
// fixes is displaced as one, and their stated accuracy does not change.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "pgobench/generators/generator.h"
#include "pgobench/generators/random_pose.h"
#include "pgobench/generators/scenario.h"

namespace pgo {
namespace {

// The fixes in order, as stretches: 0 stands for one good fix, and n for a run of n bad ones.
std::vector<int> DrawReception(int fixes, const Options& options, RandomStream& random) {
  const int bad = std::lround(options.Real("multipath") * fixes);
  const double ends = 1 / options.Real("run");
  std::vector<int> stretches(fixes - bad, 0);
  for (int k = 0; k < bad; ++k) {
    if (k == 0 || random.Uniform() < ends) stretches.push_back(0);
    ++stretches.back();
  }
  random.Shuffle(&stretches);
  return stretches;
}

// A fixed vertex says where the graph's world is, and that need not be the truth's.
Pose WorldOfTruth(const Scenario& scenario) {
  const Reference& truth = scenario.truth;
  for (const int pose : scenario.graph.fixed) {
    const auto known = std::ranges::lower_bound(truth.indices, pose);
    if (known == truth.indices.end() || *known != pose) continue;
    return scenario.graph.poses[pose] * Inverse(truth.poses[known - truth.indices.begin()]);
  }
  return {};
}

void AddFixes(const Options& options, std::uint64_t seed, Scenario* scenario) {
  PoseGraph& graph = scenario->graph;
  const Reference& truth = scenario->truth;
  if (truth.empty()) throw InputError("gnss: the graph has neither true poses nor labels");
  const std::int64_t every = options.Int("every");
  const double sigma = options.Real("accuracy");
  SmallVector diagonal = SmallVector::Zero(ResidualDim(graph.group));
  diagonal.head(SpaceDim(graph.group)).setConstant(1 / (sigma * sigma));
  const Information information = Information::FromDiagonal(diagonal);
  const Pose world = WorldOfTruth(*scenario);

  scenario->prior_is_false.resize(graph.priors.size());
  RandomStream noise(seed, Draws::kFixes);
  RandomStream random(seed, Draws::kMultipath);
  std::size_t at = 0;
  for (const int run : DrawReception((truth.poses.size() + every - 1) / every, options, random)) {
    Eigen::Vector3d offset = Eigen::Vector3d::Zero();
    if (run > 0) {
      const double bearing = random.Uniform(0, 2 * std::numbers::pi);
      offset = options.Real("offset") * Eigen::Vector3d(std::cos(bearing), std::sin(bearing), 0);
    }
    for (int k = 0; k < std::max(run, 1); ++k, at += every) {
      Prior fix{.pose = truth.indices[at], .information = information, .position_only = true};
      fix.measurement.translation = world * truth.poses[at].translation + offset +
                                    sigma * NormalTranslation(graph.group, noise);
      if (graph.group == Group::kSe2) fix.measurement.translation.z() = 0;
      graph.priors.push_back(std::move(fix));
      scenario->prior_is_false.push_back(run > 0);
    }
  }
}

}  // namespace

void AddGnssFault(GeneratorRegistry& registry) {
  registry.faults.Add(
      {"gnss",
       "Position fixes, with runs of multipath that are labelled false",
       {{"every", 10, "Poses from one fix to the next", 1, 1e9},
        {"accuracy", 1.0, "Standard deviation per axis, drawn and stated, in metres", 1e-6, 1e6},
        {"multipath", 0.125, "Share of the fixes that are displaced", 0, 1},
        {"offset", 35.0, "Their horizontal displacement, in metres", kPositive, 1e6},
        {"run", 5.0, "Mean number of successive fixes that share a displacement", 1, 1e6}},
       AddFixes});
}

}  // namespace pgo
