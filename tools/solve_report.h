// What `solve` prints: a solution, with the figures that are recomputed from its poses.
#pragma once

#include <cmath>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "pgobench/graph/io/read_graph.h"
#include "pgobench/solvers/solution.h"

namespace pgo {

// The keys `noise` and `biases`.
nlohmann::ordered_json LearnedModelJson(const Solution& solution);

class SolveReport {
 public:
  // The graph and the solution must outlive this.
  SolveReport(const LoadedGraph& loaded, const Solution& solution, std::string solver,
              std::string start);

  nlohmann::ordered_json Json() const;
  // Only for a solution that has an answer.
  std::string Text() const;

 private:
  nlohmann::ordered_json EdgesJson(const std::vector<int>& edges) const;
  std::string CountedEdges(const std::vector<int>& edges) const;
  std::string EdgeRows(const std::vector<int>& edges) const;
  std::string LearnedModelRows() const;
  std::string VerdictRows() const;
  std::string ConflictRows(int number, const Conflict& conflict) const;

  const LoadedGraph& loaded_;
  const Solution& solution_;
  std::string solver_;
  std::string start_;
  double cost_initial_ = std::nan("");  // JSON writes NaN as null.
  double cost_final_ = std::nan("");
  std::vector<int> rejected_edges_;
  std::vector<int> rejected_priors_;
  std::vector<double> soft_weights_;  // Of the factors that were kept, but not in full.
};

}  // namespace pgo
