// Matrices that do not describe the noise. The measurements stay as they are.
#include <functional>

#include <fmt/format.h>

#include "pgobench/generators/faults/front_end.h"
#include "pgobench/generators/generator.h"

namespace pgo {
namespace {

OptionSpec FactorClassOption(const char* default_class) {
  return {.name = "of",
          .default_value = default_class,
          .help = "The class of factors",
          .choices = {"odometry", "loops", "priors", "all"}};
}

void Restate(std::string_view fault, const Options& options,
             const std::function<SmallMatrix(const SmallMatrix&)>& change, PoseGraph* graph) {
  const std::string& chosen = options.String("of");
  int changed = 0;
  const auto restate = [&](std::string_view factor_class, Information* information) {
    if (chosen != "all" && chosen != factor_class) return;
    *information = Information::FromMatrix(change(information->Matrix()));
    ++changed;
  };
  for (Edge& edge : graph->edges) {
    restate(IsStep(*graph, edge) ? "odometry" : "loops", &edge.information);
  }
  for (Prior& prior : graph->priors) restate("priors", &prior.information);
  if (changed == 0) {
    throw InputError(
        fmt::format("{}: the graph has no {}", fault, chosen == "all" ? "factors" : chosen));
  }
}

void Misstate(const Options& options, std::uint64_t /*seed*/, Scenario* scenario) {
  const Group group = scenario->graph.group;
  const std::string& axes = options.String("axes");
  const int space = SpaceDim(group);
  SmallVector gain = SmallVector::Constant(ResidualDim(group), 1 / options.Real("sigma"));
  if (axes == "translation") gain.tail(gain.size() - space).setOnes();
  if (axes == "rotation") gain.head(space).setOnes();
  if (axes == "rotation" && group == Group::kSim3) gain[6] = 1;
  Restate(
      "misstated", options,
      [&](const SmallMatrix& matrix) -> SmallMatrix {
        return gain.asDiagonal() * matrix * gain.asDiagonal();
      },
      &scenario->graph);
}

// An axis that a factor does not measure, such as the rotation of a position fix, stays so.
void StateIdentity(const Options& options, std::uint64_t /*seed*/, Scenario* scenario) {
  Restate(
      "identity", options,
      [](const SmallMatrix& matrix) -> SmallMatrix {
        return SmallVector((matrix.diagonal().array() != 0).cast<double>()).asDiagonal();
      },
      &scenario->graph);
}

}  // namespace

void AddCovarianceFaults(GeneratorRegistry& registry) {
  registry.faults.Add(
      {"misstated",
       "One class of covariances is stated too tight or too loose",
       {FactorClassOption("odometry"),
        {"sigma", 0.025, "Factor on the stated standard deviations: below 1 is too tight", 1e-6,
         1e6},
        {.name = "axes",
         .default_value = "all",
         .help = "The part of each matrix",
         .choices = {"all", "translation", "rotation"}}},
       Misstate});
  registry.faults.Add({"identity",
                       "Every information matrix is the identity",
                       {FactorClassOption("all")},
                       StateIdentity});
}

}  // namespace pgo
