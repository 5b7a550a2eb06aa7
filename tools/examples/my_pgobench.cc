// The whole pgobench command, with one more solver:
//
//   my_pgobench compare intel --outliers random:count=100 --solver welsch:width=2 --solver dcs

#include <cmath>

#include "pgobench/solvers/local/optimizer.h"
#include "pgobench/solvers/one_blas_thread.h"
#include "pgobench/tools/main.h"

namespace {

pgo::Solution SolveWelsch(pgo::Workspace& workspace, const pgo::Options& options) {
  const double width2 = std::pow(options.Real("width"), 2);
  pgo::KernelWeighting weighting(workspace.graph(), [=](double chi2, const pgo::Edge&) {
    return pgo::Loss{.value = -width2 * std::expm1(-chi2 / width2),
                     .weight = std::exp(-chi2 / width2)};
  });
  return pgo::Optimizer(workspace).Run(workspace.Start(), &weighting);
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): only a wrong registration throws.
int main(int argc, char** argv) {
  pgo::Registry registry = pgo::BuiltInRegistry();
  registry.solvers.Add({.name = "welsch",
                        .help = "Welsch's kernel on loops",
                        .options = {{"width", 3.0, "Where the kernel bends", 1e-6, 1e6}},
                        .solve = SolveWelsch,
                        .default_start = "odometry"});
  return pgo::main(registry, argc, argv);
}
