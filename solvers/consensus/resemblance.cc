#include "pgobench/solvers/consensus/resemblance.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace pgo::consensus {
namespace {

constexpr double kSettledOdds = 4;
constexpr std::size_t kFewestExamples = 20, kMostExamples = 300;
constexpr int kNeighbour = 3;
constexpr double kMostResemblance = 3;  // Nats. A nearest-neighbour density is rough.

}  // namespace

Resemblance::Resemblance(const PoseGraph& graph, const std::vector<double>& odds,
                         std::vector<int> cluster_of)
    : graph_(&graph), cluster_of_(std::move(cluster_of)) {
  std::vector<int> truths, falsehoods;
  for (int k = 0; k < std::ssize(odds); ++k) {
    if (graph.edges[k].trusted || std::abs(odds[k]) < kSettledOdds) continue;
    (odds[k] > 0 ? truths : falsehoods).push_back(k);
  }
  units_ = SmallVector::Constant(ResidualDim(graph.group), 1e-12);
  for (const auto& [loops, examples] : {std::pair{&truths, &true_}, {&falsehoods, &false_}}) {
    const std::size_t count = std::min(loops->size(), kMostExamples);
    examples->motions.resize(count, units_.size());
    for (std::size_t k = 0; k < count; ++k) {
      const int loop = (*loops)[k * loops->size() / count];
      const SmallVector motion = MotionOf(loop);
      examples->motions.row(k) = motion.transpose();
      examples->clusters.push_back(cluster_of_[loop]);
      units_ += motion.cwiseAbs() / count;
    }
  }
}

SmallVector Resemblance::MotionOf(int loop) const {
  const Edge& edge = graph_->edges[loop];
  return Log(graph_->group, edge.from < edge.to ? edge.measurement : Inverse(edge.measurement));
}

double Resemblance::LogDensity(const Examples& examples, const SmallVector& motion,
                               int cluster) const {
  Eigen::Array<double, Eigen::Dynamic, 1, 0, kMostExamples> distances;
  distances.setZero(examples.motions.rows());
  for (int axis = 0; axis < motion.size(); ++axis) {
    distances += ((examples.motions.col(axis) - motion[axis]) * (1 / units_[axis])).square();
  }
  std::array<double, kNeighbour> nearest;  // Ascending.
  nearest.fill(kUnbounded);
  std::size_t count = distances.size();
  for (int k = 0; k < distances.size(); ++k) {
    if (examples.clusters[k] == cluster) {
      --count;
    } else if (double distance = distances[k]; distance < nearest.back()) {
      for (double& kept : nearest) {
        if (distance < kept) std::swap(distance, kept);
      }
    }
  }
  if (count < kFewestExamples) return -kUnbounded;
  return -std::log(count) - motion.size() / 2.0 * std::log(nearest.back() + 1e-4);
}

double Resemblance::Of(int loop) const {
  if (std::min(true_.clusters.size(), false_.clusters.size()) < kFewestExamples) return 0;
  const SmallVector motion = MotionOf(loop);
  const double if_true = LogDensity(true_, motion, cluster_of_[loop]);
  const double if_false = LogDensity(false_, motion, cluster_of_[loop]);
  if (std::isinf(if_true) || std::isinf(if_false)) return 0;
  return std::clamp(if_true - if_false, -kMostResemblance, kMostResemblance);
}

}  // namespace pgo::consensus
