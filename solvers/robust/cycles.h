#pragma once

#include <memory>

#include "pgobench/graph/pose_graph.h"

namespace pgo {

// How far the cycles that loops close with the odometry are from the identity, as squared
// Mahalanobis distances under first-order covariances. Each takes constant time. Loops are named by
// their edge indices.
class Cycles {
 public:
  static std::unique_ptr<Cycles> Make(const PoseGraph& graph, Cost cost);
  virtual ~Cycles() = default;

  // A loop and the odometry between its ends, which must lie on one run (see OdometryRuns).
  virtual double WithOdometry(int loop) const = 0;
  // Two loops that join the same two runs, and the odometry between their lower and between their
  // higher ends. Where those two stretches overlap, their shared noise is counted as shared.
  virtual double WithEachOther(int loop, int other) const = 0;
};

}  // namespace pgo
