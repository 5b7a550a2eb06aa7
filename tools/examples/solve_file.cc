// The library in a program of your own: solve_file IN.g2o OUT.g2o [SOLVER]. As an external solver:
//
//   pgobench compare intel --solver "external:command=[./solve_file {graph} {output} dcs]"

#include <cstdio>

#include "pgobench/graph/files.h"
#include "pgobench/graph/io/write_graph.h"
#include "pgobench/solvers/one_blas_thread.h"
#include "pgobench/solvers/solution.h"
#include "pgobench/solvers/solver.h"

int main(int argc, char** argv) try {
  if (argc < 3) throw pgo::InputError("usage: solve_file IN.g2o OUT.g2o [SOLVER]");
  const pgo::PoseGraph graph = pgo::ReadGraph({argv[1]}).graph;
  const pgo::Solution solution =
      pgo::Solve(graph, {.solver = argc > 3 ? argv[3] : "least-squares"});
  if (!solution.HasAnswer()) throw pgo::SolveError(solution.reason);
  pgo::WriteFileAtomically(argv[2], pgo::FormatGraph(graph, solution.poses));
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
