// read_solve_write GRAPH OUT: prints the seconds that each of the three takes, with least-squares.
// It does them once, so that a run pays for fresh memory as a command does.
#include <chrono>
#include <utility>

#include <fmt/format.h>

#include "pgobench/graph/io/read_graph.h"
#include "pgobench/graph/io/write_graph.h"
#include "pgobench/solvers/one_blas_thread.h"
#include "pgobench/solvers/solution.h"
#include "pgobench/solvers/solver.h"

int main(int argc, char** argv) try {
  if (argc != 3) throw pgo::InputError("usage: read_solve_write GRAPH OUT");
  auto since = std::chrono::steady_clock::now();
  const auto lap = [&] {
    const auto before = std::exchange(since, std::chrono::steady_clock::now());
    return std::chrono::duration<double>(since - before).count();
  };
  const pgo::LoadedGraph loaded = pgo::ReadGraph({argv[1]});
  const double read = lap();
  const pgo::Solution solution = pgo::Solve(loaded.graph);
  if (!solution.HasAnswer()) throw pgo::SolveError(solution.reason);
  lap();
  pgo::StreamFileAtomically(argv[2], [&](const pgo::TextSink& sink) {
    pgo::StreamRewrittenGraph(loaded, solution.poses, {}, sink);
  });
  fmt::print("{} {} {}\n", read, solution.seconds, lap());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
