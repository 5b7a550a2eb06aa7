// Laps of a winding course, as a car drives round a campus. Unlike a street grid, it has long
// cycles only, and a place recognizer finds its loops in runs.
#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "pgobench/generators/generator.h"
#include "pgobench/generators/random_stream.h"
#include "pgobench/generators/scenes/survey.h"

namespace pgo {
namespace {

// A random, smooth function of an angle, within ±1.
class Undulation {
 public:
  explicit Undulation(RandomStream& random) {
    for (double& phase : phases_) phase = random.Uniform(0, 2 * std::numbers::pi);
  }
  double operator()(double angle) const {
    double sum = 0;
    for (std::size_t k = 0; k < phases_.size(); ++k) {
      sum += std::cos((k + 2) * angle + phases_[k]) / (2 << k);
    }
    return sum;
  }

 private:
  std::array<double, 4> phases_{};
};

Scenario MakeCircuit(const Options& options, std::uint64_t seed) {
  constexpr double kWinding = 0.4;  // The most that the radius varies, as a share of it.
  constexpr double kWeave = 0.5;    // Metres to either side, so that no two laps coincide.
  constexpr double kWeavesPerLap = 7.3;
  const int poses = options.Int("poses");
  const int lap = std::max<int>(3, std::lround(poses / options.Real("laps")));
  const bool planar = options.Int("dimensions") == 2;
  const double radius = lap / (2 * std::numbers::pi);
  const double hills = planar ? 0 : options.Real("slope") * radius;
  RandomStream random(SceneSeed(options, seed));
  const Undulation bends(random);
  const Undulation heights(random);
  const auto place = [&](double pose) {
    const double angle = 2 * std::numbers::pi * pose / lap;
    const double out =
        radius * (1 + kWinding * bends(angle)) + kWeave * std::sin(kWeavesPerLap * angle);
    return Eigen::Vector3d(out * std::cos(angle), out * std::sin(angle), hills * heights(angle));
  };

  Layout layout{.group = planar ? Group::kSe2 : Group::kSe3};
  const int stretch = options.Int("stretch");
  const double recognized = options.Real("recognized");
  bool recognizing = true;
  for (int pose = 0; pose < poses; ++pose) {
    const Eigen::Vector3d here = place(pose);
    const Eigen::Vector3d ahead = place(pose + 0.5) - place(pose - 0.5);
    layout.truth.push_back(planar ? PlanarPose(here.x(), here.y(), std::atan2(ahead.y(), ahead.x()))
                                  : Pose{Facing(ahead, Eigen::Vector3d::UnitZ()), here});
    if (pose < lap) continue;
    if (pose > lap && (pose - lap) % stretch == 0) recognizing = random.Uniform() < recognized;
    if (recognizing) layout.revisits.emplace_back(pose - lap, pose);
  }
  return Survey(std::move(layout), options, seed);
}

}  // namespace

void AddCircuit(GeneratorRegistry& registry) {
  const OptionSpecs own = {
      PosesOption(1500),
      {"laps", 2.0, "Times round, at a little over 1 m a step", 1, 1e4},
      DimensionsOption(),
      {"slope", 0.05, "Greatest height of the hills, as a share of the course's radius", 0, 1},
      {"stretch", 20, "Poses in a stretch, which is recognized as a whole or not at all", 1, 1e9},
      {"recognized", 0.6, "Chance that a stretch after the first is recognized", 0, 1}};
  registry.generators.Add(
      {"circuit", "SE(2) or SE(3): laps of a winding course, with loops in runs",
       own + SurveyOptions(
                 {.translation_noise = 0.03, .rotation_noise = 0.003, .loop_probability = 0.5}),
       MakeCircuit});
}

}  // namespace pgo
