#include "pgobench/graph/io/placement.h"

#include <algorithm>
#include <map>

namespace pgo {
namespace {

// What a piece's priors say about a motion of the whole piece, taken about the first of them.
struct PriorGrip {
  Eigen::Vector3d centre;
  SmallMatrix information;

  void Add(Group group, const Prior& prior) {
    Pose measured = prior.measurement;
    measured.translation -= centre;
    const SmallMatrix jacobian = Adjoint(group, Inverse(measured));
    const SmallMatrix half = prior.information.Matrix().lazyProduct(jacobian);
    information += jacobian.transpose().lazyProduct(half);
  }

  // The motions that it leaves free, but for the axes from `first` up to `last`.
  int Freedom(int first, int last) const {
    SmallMatrix held = information;
    for (int axis = first; axis < last; ++axis) {
      held.row(axis).setZero();
      held.col(axis).setZero();
      held(axis, axis) = 1;
    }
    return held.rows() - Information::FromMatrix(held).rank();
  }
};

}  // namespace

bool JoinsItsPoses(const Edge& edge) {
  return std::ranges::any_of(edge.information.upper(), [](double v) { return v != 0; });
}

std::vector<GraphPiece> DescribePieces(const PoseGraph& graph) {
  std::vector<bool> joins(graph.edges.size());
  for (std::size_t k = 0; k < joins.size(); ++k) joins[k] = JoinsItsPoses(graph.edges[k]);
  std::vector<int> piece_of = Pieces(graph, joins);
  std::vector<GraphPiece> pieces;
  for (int pose = 0; pose < graph.size(); ++pose) {
    const int lowest = piece_of[pose];
    if (lowest == pose) pieces.push_back({.lowest = pose, .gauge_freedom = Dof(graph.group)});
    piece_of[pose] = lowest == pose ? static_cast<int>(pieces.size()) - 1 : piece_of[lowest];
    ++pieces[piece_of[pose]].poses;
  }
  const int dim = ResidualDim(graph.group);
  std::map<int, PriorGrip> grips;
  for (const Prior& prior : graph.priors) {
    const PriorGrip none{prior.measurement.translation, SmallMatrix::Zero(dim, dim)};
    grips.try_emplace(piece_of[prior.pose], none).first->second.Add(graph.group, prior);
  }
  for (const auto& [index, grip] : grips) {
    GraphPiece& piece = pieces[index];
    piece.gauge_freedom = grip.Freedom(3, graph.group == Group::kFourDof ? 5 : 3);
    // A lone pose's orientation moves nothing else, so its position is enough.
    piece.placed = piece.gauge_freedom == 0 ||
                   (piece.poses == 1 && grip.Freedom(SpaceDim(graph.group), dim) == 0);
  }
  for (const int pose : graph.fixed) {
    pieces[piece_of[pose]].placed = true;
    pieces[piece_of[pose]].gauge_freedom = 0;
  }
  return pieces;
}

std::vector<GraphPiece> LoosePieces(const PoseGraph& graph) {
  std::vector<GraphPiece> pieces = DescribePieces(graph);
  const bool any_placed =
      std::erase_if(pieces, [](const GraphPiece& piece) { return piece.placed; }) > 0;
  if (!any_placed && !pieces.empty()) {
    pieces.erase(std::ranges::max_element(pieces, {}, &GraphPiece::poses));
  }
  return pieces;
}

}  // namespace pgo
