#pragma once

#include <vector>

#include "pgobench/graph/pose_graph.h"

namespace pgo {

// False if its information is all zero.
bool JoinsItsPoses(const Edge& edge);

// Poses that edges join.
struct GraphPiece {
  int lowest = 0;  // Pose index.
  int poses = 0;
  bool placed = false;    // Whether a fixed pose or its priors settle where it lies in the world.
  int gauge_freedom = 0;  // The motions of the whole piece that nothing measures.
};

// In the order of their lowest poses.
std::vector<GraphPiece> DescribePieces(const PoseGraph& graph);

// The pieces that nothing places against the main one, which is a placed piece if there is any,
// and otherwise the largest.
std::vector<GraphPiece> LoosePieces(const PoseGraph& graph);

}  // namespace pgo
