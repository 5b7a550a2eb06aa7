#pragma once

#include <vector>

#include "pgobench/graph/pose_graph.h"

namespace pgo::consensus {

// A front-end's true and false loops often measure different sorts of motion. Where the graph has
// settled many of each, a loop that its checks leave in doubt can be compared with them.
class Resemblance {
 public:
  // `odds` is per edge, and `cluster_of` too.
  Resemblance(const PoseGraph& graph, const std::vector<double>& odds, std::vector<int> cluster_of);

  // Nats in favour of the loop: the ratio of the two densities at its measurement, by nearest
  // neighbours outside its own cluster. It is bounded, and 0 without enough examples.
  double Of(int loop) const;

 private:
  struct Examples {
    Eigen::ArrayXXd motions;  // One a row, so that an axis of all of them is compared at once.
    std::vector<int> clusters;
  };
  SmallVector MotionOf(int loop) const;
  // Negative infinity without enough examples.
  double LogDensity(const Examples& examples, const SmallVector& motion, int cluster) const;

  const PoseGraph* graph_;
  std::vector<int> cluster_of_;
  Examples true_, false_;
  SmallVector units_;
};

}  // namespace pgo::consensus
