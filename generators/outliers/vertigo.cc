// The four policies of Sünderhauf and Protzel (2012), with the distributions of their Vertigo
// package. A false loop claims that two poses are nearly the same, wherever they are.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "pgobench/generators/generator.h"
#include "pgobench/generators/outliers/false_loops.h"
#include "pgobench/generators/random_pose.h"

namespace pgo {
namespace {

// Draws even for a perfect match, so that a seed gives the same pairs either way.
Pose DrawNearIdentity(Group group, const Options& options, RandomStream& random) {
  Pose pose;
  pose.translation = options.Real("translation_sigma") * NormalTranslation(group, random);
  const Eigen::Vector3d euler = options.Real("rotation_sigma") * NormalTurn(group, random);
  pose.rotation = FromEuler(euler.x(), euler.y(), euler.z());
  if (group == Group::kSim3) pose.scale = std::exp(options.Real("scale_sigma") * random.Normal());
  if (options.Bool("perfect_match")) pose = Pose();
  if (options.Bool("w_first") && group != Group::kSe2) {
    const Rotation meant = pose.rotation;
    pose.rotation.coeffs() << meant.w(), meant.x(), meant.y(), meant.z();  // Stored x, y, z, w.
  }
  return pose;
}

// The first edge of a group, with both poses in 0 to `last` but for the step over odometry.
// `span` is 0 for a pair from anywhere.
std::pair<int, int> DrawVertigoPair(int last, int span, RandomStream& random) {
  while (true) {
    const int a = random.Below(last + 1);
    const int b =
        span > 0 ? a + random.Below(std::min(span, last - a) + 1) : random.Below(last + 1);
    if (a != b) return {std::min(a, b), std::max(std::max(a, b), std::min(a, b) + 2)};
  }
}

void AddVertigoLoops(bool local, bool grouped, const Options& options, std::uint64_t seed,
                     Scenario* scenario) {
  LabelRestAsTrue(scenario);
  const int count = OutliersToAdd(scenario->graph, options);
  if (count == 0) return;
  const PoseGraph& graph = scenario->graph;
  const int group_size = grouped ? std::min<int>(options.Int("group_size"), count) : 1;
  const int span = local ? options.Int("span") : 0;
  RequireRoomForGroup(graph, group_size);
  const Information information = OutlierInformation(graph, options);
  RandomStream random(seed, Draws::kOutliers);
  for (int added = 0; added < count;) {
    const auto [from, to] = DrawVertigoPair(graph.size() - 1 - group_size, span, random);
    const Pose measurement = DrawNearIdentity(graph.group, options, random);
    for (int k = 0; k < group_size && added < count; ++k, ++added) {
      AddFalseLoop(from + k, to + k, measurement, information, scenario);
    }
  }
}

OutlierPolicy VertigoPolicy(const char* name, const char* help, bool local, bool grouped) {
  OptionSpecs options = OutlierAmountOptions();
  if (grouped) options.push_back(GroupSizeOption());
  if (local) options.push_back({"span", 20, "Most steps between the poses of a loop", 2, 1e9});
  const OptionSpecs measurement = {
      {"translation_sigma", 0.3, "Spread of the measurement per axis, in metres", 0, 1e6},
      {"rotation_sigma", std::numbers::pi / 18, "Spread per Euler angle, in radians", 0, 10},
      {"scale_sigma", 0.1, "Spread of the log scale, in Sim(3)", 0, 10},
      {"perfect_match", false, "Every measurement is the identity (Vertigo's -p)"},
      {"w_first", false, "Misread 3D quaternions as Vertigo's files are: nearly a half turn"},
      OutlierInformationOption()};
  return {name, help, options + measurement,
          [=](const Options& given, std::uint64_t seed, const Poses&, Scenario* scenario) {
            AddVertigoLoops(local, grouped, given, seed, scenario);
          }};
}

}  // namespace

void AddVertigoPolicies(GeneratorRegistry& registry) {
  auto& policies = registry.policies;
  policies.Add(VertigoPolicy("random", "False loops between any two poses", false, false));
  policies.Add(VertigoPolicy("local", "False loops between poses a few steps apart", true, false));
  policies.Add(VertigoPolicy("random-grouped", "Runs of random loops that share a measurement",
                             false, true));
  policies.Add(
      VertigoPolicy("local-grouped", "Runs of local loops that share a measurement", true, true));
}

}  // namespace pgo
