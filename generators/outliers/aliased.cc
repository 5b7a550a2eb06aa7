// Perceptual aliasing: a stretch of the path is taken for a displaced copy of itself that lies by
// another stretch. Every loop of the run is exact for that copy, so no test within a run fails it.
#include <algorithm>

#include <fmt/format.h>

#include "pgobench/generators/generator.h"
#include "pgobench/generators/outliers/false_loops.h"
#include "pgobench/generators/random_stream.h"

namespace pgo {
namespace {

struct AliasedRun {
  int from = 0;
  int to = 0;
  Pose displacement;  // From the world to where the stretch at `to` seems to be.
};

// The true loops' measurements or, without any, the odometry's.
Poses PlausibleMeasurements(const Scenario& scenario) {
  Poses loops, odometry;
  for (std::size_t k = 0; k < scenario.graph.edges.size(); ++k) {
    const Edge& edge = scenario.graph.edges[k];
    if (!scenario.is_false[k]) (edge.trusted ? odometry : loops).push_back(edge.measurement);
  }
  if (odometry.empty()) odometry.emplace_back();
  return loops.empty() ? odometry : loops;
}

// The run's first loop borrows a plausible measurement, so that nothing in it looks false. Runs
// that would move a pose by less than `least_shift` are drawn again: they would be nearly true.
AliasedRun DrawAliasedRun(Group group, const Poses& reference, const Poses& plausible, int length,
                          double least_shift, RandomStream& random) {
  constexpr int kTries = 1000;
  const int starts = reference.size() - length + 1;
  for (int tries = 0; tries < kTries; ++tries) {
    AliasedRun run{random.Below(starts), random.Below(starts)};
    if (run.from > run.to) std::swap(run.from, run.to);
    if (run.to - run.from < 2) continue;
    const Pose seems = reference[run.from] * plausible[random.Below(plausible.size())];
    run.displacement = seems * Inverse(reference[run.to]);
    if (group == Group::kFourDof) {  // Gravity would give a tilted copy away.
      run.displacement.rotation = FromEuler(0, 0, Yaw(run.displacement.rotation));
      run.displacement.translation =
          seems.translation - run.displacement.rotation * reference[run.to].translation;
    }
    const auto first = reference.begin() + run.to;
    if (std::all_of(first, first + length, [&](const Pose& pose) {
          return (run.displacement * pose.translation - pose.translation).norm() >= least_shift;
        })) {
      return run;
    }
  }
  throw InputError(fmt::format(
      "aliased: found no two stretches of {} poses that are {:.3g} m apart; lower group_size or "
      "min_shift",
      length, least_shift));
}

void AddAliasedLoops(const Options& options, std::uint64_t seed, const Poses& reference,
                     Scenario* scenario) {
  LabelRestAsTrue(scenario);
  const int count = OutliersToAdd(scenario->graph, options);
  if (count == 0) return;
  const PoseGraph& graph = scenario->graph;
  RequireWholeReference("aliased", graph, reference);
  const int group_size = std::min<int>(options.Int("group_size"), count);
  RequireRoomForGroup(graph, group_size);
  const Information information = OutlierInformation(graph, options);
  const Poses plausible = PlausibleMeasurements(*scenario);
  const double least_shift = options.Real("min_shift") * MeanStep(reference);
  RandomStream random(seed, Draws::kOutliers);
  for (int added = 0; added < count;) {
    const auto [from, to, displacement] =
        DrawAliasedRun(graph.group, reference, plausible, group_size, least_shift, random);
    for (int k = 0; k < group_size && added < count; ++k, ++added) {
      AddFalseLoop(from + k, to + k, Between(reference[from + k], displacement * reference[to + k]),
                   information, scenario);
    }
  }
}

}  // namespace

void AddAliasedPolicy(GeneratorRegistry& registry) {
  registry.policies.Add(
      {.name = "aliased",
       .help = "Runs of loops measured to a displaced copy of the path, which agree exactly",
       .options = OutlierAmountOptions() +
                  OptionSpecs{GroupSizeOption(), LeastShiftOption(), OutlierInformationOption()},
       .spoil = AddAliasedLoops,
       .needs_reference = true});
}

}  // namespace pgo
