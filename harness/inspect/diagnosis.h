// Tells what bends a map: the start, the covariances, false factors, or how the file was written.
#pragma once

#include <optional>
#include <string>

#include "pgobench/graph/io/read_graph.h"
#include "pgobench/harness/inspect/factor_verdicts.h"
#include "pgobench/harness/inspect/misreadings.h"

namespace pgo {

struct Diagnosis {
  Solution map;  // The robust solver's answer: the best map.
  std::optional<double> cost_of_vertices;
  // At their own optimum, where a few cheap steps reach it.
  std::optional<double> cost_of_all_edges;
  double cost = 0;                    // Of the kept factors, at their least-squares optimum.
  int degrees_of_freedom = 0;         // Of the kept factors.
  std::optional<double> noise_scale;  // The root of the cost per degree of freedom.
  Suspects suspects;
  std::optional<Misreading> misreading;
  bool clean_helps = false;  // Whether least squares does better without the rejected factors.

  InspectVerdict file;
  InspectVerdict conventions;
  InspectVerdict start;
  InspectVerdict covariances;
  InspectVerdict odometry;
  InspectVerdict priors;
  InspectVerdict false_loops;
  std::string conclusion;  // Which fault bends the map most, if any does.
};

// `robust` names the solver that judges the factors, and the cost, which cannot be the chordal one.
// `reading` says what the graph lacks of its file. Throws SolveError if it cannot be solved at all.
Diagnosis Diagnose(const PoseGraph& graph, const SolveRequest& robust,
                   const SolverRegistry& registry, const ReadCounts& reading = {});

}  // namespace pgo
