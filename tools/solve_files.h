// The files that `solve` writes.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "pgobench/graph/io/read_graph.h"
#include "pgobench/graph/io/trajectory.h"
#include "pgobench/graph/streamed_file.h"
#include "pgobench/solvers/solution.h"

namespace pgo {

OptionSpecs SolveFileOptions();

// Per edge: whether the solution did not reject it.
std::vector<bool> KeptEdges(const Solution& solution);

class SolveFiles {
 public:
  // Checks the names, before any work. The options must outlive this.
  explicit SolveFiles(const Options& options);

  // Reads what the files need besides the solution, so that a fault in it costs no solve.
  void Prepare(const PoseGraph& graph);
  // Computes all that can fail before it writes anything, so that such a failure leaves no files.
  void Write(const LoadedGraph& loaded, const Solution& solution) const;

 private:
  TextSource MapText(const std::string& path, const LoadedGraph& loaded, const Poses& poses,
                     const std::vector<bool>& keep) const;

  const Options* options_;
  Trajectory times_;  // Without poses.
};

}  // namespace pgo
