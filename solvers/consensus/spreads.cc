#include "pgobench/solvers/consensus/spreads.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "pgobench/solvers/median.h"

namespace pgo::consensus {
namespace {

constexpr int kSpreadSamples = 31;

// Per axis, the standard deviation about zero that the median size implies. Medians follow the
// spikes that straight roads and flat floors put at zero.
SmallVector TypicalSizes(Group group, const Poses& motions) {
  constexpr double kMedianOfNormal = 0.6745;
  const int dim = ResidualDim(group);
  SmallVector sizes = SmallVector::Zero(dim);
  if (motions.empty()) return sizes;
  std::array<std::array<double, kSpreadSamples>, 7> by_axis;
  for (std::size_t k = 0; k < motions.size(); ++k) {
    const Eigen::Vector3d& t = motions[k].translation;
    const Eigen::Vector3d turn = LogRotation(motions[k].rotation);
    const std::array<double, 7> all = {t.x(),
                                       t.y(),
                                       dim == 3 ? turn.z() : t.z(),
                                       turn.x(),
                                       turn.y(),
                                       turn.z(),
                                       dim == 7 ? std::log(motions[k].scale) : 0};
    for (int axis = 0; axis < dim; ++axis) by_axis[axis][k] = std::abs(all[axis]);
  }
  for (int axis = 0; axis < dim; ++axis) {
    sizes[axis] = MedianInPlace(std::span(by_axis[axis]).first(motions.size())) / kMedianOfNormal;
  }
  return sizes;
}

}  // namespace

int SpanClass(int span) { return std::bit_width(static_cast<unsigned>(std::abs(span))); }

Spreads::Spreads(const PoseGraph& graph, const Poses& poses) {
  std::vector<const Edge*> loops;
  for (const Edge& edge : graph.edges) {
    if (!edge.trusted) loops.push_back(&edge);
  }
  Poses motions;
  const std::size_t count = std::min<std::size_t>(loops.size(), kSpreadSamples);
  for (std::size_t k = 0; k < count; ++k)
    motions.push_back(loops[k * loops.size() / count]->measurement);
  const SmallVector measured = TypicalSizes(graph.group, motions);

  const int space = SpaceDim(graph.group);
  for (int span_class = 0; span_class <= SpanClass(graph.size()); ++span_class) {
    motions.clear();
    const std::int64_t least = (std::int64_t{1} << span_class) / 2;
    for (int k = 0; k < kSpreadSamples; ++k) {
      // Spans and places are each spread evenly, and 12 is coprime to the count.
      const std::int64_t span = std::min<std::int64_t>(
          least + least * (12 * k % kSpreadSamples) / kSpreadSamples, graph.size() - 1);
      const std::int64_t first = (graph.size() - span) * k / kSpreadSamples;
      motions.push_back(Between(poses[first], poses[first + span]));
    }
    SmallVector sizes =
        (TypicalSizes(graph.group, motions).cwiseAbs2() + measured.cwiseAbs2()).cwiseSqrt();
    // However straight or flat the path, a false match errs a little along every axis.
    constexpr double kLeastShare = 0.1, kLeastAngle = 0.1;  // Radians, and log scale.
    const double least_length = std::max(kLeastShare * sizes.head(space).maxCoeff(), 1e-9);
    for (int axis = 0; axis < sizes.size(); ++axis) {
      sizes[axis] = std::max(sizes[axis], axis < space ? least_length : kLeastAngle);
    }
    by_class_.push_back(sizes);
  }
}

}  // namespace pgo::consensus
