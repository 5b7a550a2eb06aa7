// Random walks through a square city.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <unordered_map>

#include "pgobench/generators/generator.h"
#include "pgobench/generators/random_stream.h"
#include "pgobench/generators/scenes/survey.h"

namespace pgo {
namespace {

OptionSpecs StreetOptions(int poses, int block) {
  return {PosesOption(poses),
          {"block", block, "Steps of 1 m from one crossing to the next", 1, 1e4},
          {"blocks", 0, "Along each side of the city; 0: about one loop for two poses", 0, 1e5},
          {"neighbours", 1, "Earlier visits of a place that a pose can close a loop with", 1, 5}};
}

// At each crossing the walker goes straight on half of the time, and never turns back.
Layout StreetLayout(const Options& options, RandomStream& random) {
  constexpr std::array<std::array<int, 2>, 4> kSteps = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  constexpr std::array<int, 4> kTurns = {0, 0, 1, 3};
  const int poses = options.Int("poses");
  const int block = options.Int("block");
  const int neighbours = options.Int("neighbours");
  // A block has 2·block − 1 places, and the city about as many places as there are poses.
  const std::int64_t blocks = options.Int("blocks") > 0
                                  ? options.Int("blocks")
                                  : std::max(1L, std::lround(std::sqrt(poses / (2.5 * block))));
  const std::int64_t side = blocks * block;
  std::int64_t x = blocks / 2 * block;
  std::int64_t y = x;
  const std::int64_t origin = x;
  int heading = 0;
  std::unordered_map<std::int64_t, int> latest_visit;
  std::vector<int> visit_before(poses, -1);
  Layout layout{.group = Group::kSe2};
  for (int pose = 0; pose < poses; ++pose) {
    layout.truth.push_back(PlanarPose(x - origin, y - origin, heading * std::numbers::pi / 2));
    int& latest = latest_visit.try_emplace(x * (side + 1) + y, -1).first->second;
    visit_before[pose] = std::exchange(latest, pose);
    for (int earlier = visit_before[pose], k = 0; earlier >= 0 && k < neighbours; ++k) {
      layout.revisits.emplace_back(earlier, pose);
      earlier = visit_before[earlier];
    }
    while (pose % block == 0) {
      const int next = (heading + kTurns[random.Below(kTurns.size())]) % 4;
      const auto [low, high] = std::minmax({x + kSteps[next][0], y + kSteps[next][1]});
      if (low < 0 || high > side) continue;
      heading = next;
      break;
    }
    x += kSteps[heading][0];
    y += kSteps[heading][1];
  }
  return layout;
}

// Lifts the streets onto hills of this height, and rolls and pitches each pose by up to `sway`.
void LiftOntoHills(double hills, double sway, RandomStream& random, Poses* path) {
  for (Pose& pose : *path) {
    Eigen::Vector3d& place = pose.translation;
    place.z() = hills * std::sin(place.x() / 11) * std::cos(place.y() / 17);
    const double roll = random.Uniform(-sway, sway);
    pose.rotation = FromEuler(roll, random.Uniform(-sway, sway), Yaw(pose.rotation));
  }
}

Scenario MakeManhattan(const Options& options, std::uint64_t seed) {
  RandomStream random(SceneSeed(options, seed));
  Layout layout = StreetLayout(options, random);
  if (options.Int("dimensions") == 3) {
    layout.group = Group::kSe3;
    LiftOntoHills(/*hills=*/2, /*sway=*/0.05, random, &layout.truth);
  }
  return Survey(std::move(layout), options, seed);
}

// The edges are noisy in all six axes. The vertices drift in position and yaw alone, as those of a
// visual-inertial odometer do, since it observes gravity.
Scenario MakeInertialWalk(const Options& options, std::uint64_t seed) {
  RandomStream random(SceneSeed(options, seed));
  Layout layout = StreetLayout(options, random);
  layout.group = Group::kFourDof;
  LiftOntoHills(options.Real("hills"), options.Real("sway"), random, &layout.truth);
  Scenario scenario = Survey(std::move(layout), options, seed);
  PoseGraph& graph = scenario.graph;
  for (int pose = 1; pose < graph.size(); ++pose) {
    const Eigen::Vector3d tilt = ToEuler(scenario.truth.poses[pose].rotation);
    graph.poses[pose] = graph.poses[pose - 1] * graph.edges[pose - 1].measurement;
    graph.poses[pose].rotation = FromEuler(tilt.x(), tilt.y(), Yaw(graph.poses[pose].rotation));
  }
  return scenario;
}

}  // namespace

void AddManhattan(GeneratorRegistry& registry) {
  registry.generators.Add(
      {"manhattan", "SE(2) or SE(3): a random walk on a street grid (after Olson et al. 2006)",
       StreetOptions(3500, 5) + OptionSpecs{DimensionsOption()} +
           SurveyOptions({.translation_noise = 0.02, .rotation_noise = 0.02}),
       MakeManhattan});
}

void AddInertialWalk(GeneratorRegistry& registry) {
  const OptionSpecs own = {{"sway", 0.3, "Largest roll and pitch, in radians", 0, 1.4},
                           {"hills", 3.0, "Height of the ground's hills, in metres", 0, 1e3}};
  registry.generators.Add(
      {"visual-inertial", "4-DoF: a walk over hilly streets; vertices have true roll and pitch",
       StreetOptions(1000, 10) + own +
           SurveyOptions(
               {.translation_noise = 0.02, .rotation_noise = 0.01, .loop_probability = 0.3}),
       MakeInertialWalk});
}

}  // namespace pgo
