// Odometry that errs the same way at every step, as with an uncalibrated gyroscope or wheel.
#include "pgobench/generators/faults/front_end.h"
#include "pgobench/generators/generator.h"

namespace pgo {
namespace {

void BiasHeading(const Options& options, std::uint64_t /*seed*/, Scenario* scenario) {
  RequireSteps(scenario->graph, "heading-bias");
  const int axis = options.String("axis")[0] - 'x';
  if (scenario->graph.group == Group::kSe2 && axis != 2) {
    throw InputError("heading-bias: a planar graph turns about z alone");
  }
  const Pose turn{ExpRotation(options.Real("radians") * Eigen::Vector3d::Unit(axis))};
  ChangeSteps([&](int /*edge*/, const Pose& motion) { return motion * turn; }, &scenario->graph);
}

void BiasScale(const Options& options, std::uint64_t /*seed*/, Scenario* scenario) {
  RequireSteps(scenario->graph, "scale-bias");
  const double factor = options.Real("factor");
  ChangeSteps(
      [&](int /*edge*/, Pose motion) {
        motion.translation *= factor;
        return motion;
      },
      &scenario->graph);
}

}  // namespace

void AddBiasFaults(GeneratorRegistry& registry) {
  registry.faults.Add({"heading-bias",
                       "Every odometry edge turns a little too far",
                       {{"radians", 0.001, "The turn added to each step", -1, 1},
                        {.name = "axis",
                         .default_value = "z",
                         .help = "The body's axis that it turns about; y for a camera's frame",
                         .choices = {"x", "y", "z"}}},
                       BiasHeading});
  registry.faults.Add({"scale-bias",
                       "Every odometry edge is too long or too short",
                       {{"factor", 1.02, "On the length of each step", 1e-3, 1e3}},
                       BiasScale});
}

}  // namespace pgo
