#include "pgobench/solvers/consensus/clusters.h"

#include <algorithm>
#include <cmath>

#include "pgobench/graph/cost.h"
#include "pgobench/graph/disjoint_sets.h"
#include "pgobench/solvers/median.h"
#include "pgobench/solvers/robust/cycles.h"
#include "pgobench/solvers/robust/selection.h"

namespace pgo::consensus {
namespace {

constexpr int kLinkReach = 30;    // Poses, at each end.
constexpr int kLinksPerLoop = 3;  // To the nearest of the loops before it.
constexpr int kMostCompared = 200;
// Agreement that chance gives this rarely needs no noise scale to be believed. Agreement within
// the noise must still be somewhat rare.
constexpr double kRareChance = 2e-3, kUncommonChance = 0.5;
constexpr double kTailAllowance = 2;  // On the gate, for real noise's tails.

}  // namespace

LoopLinks::LoopLinks(const PoseGraph& graph, Cost cost, const Spreads& spreads) : graph_(&graph) {
  const std::vector<int> run = OdometryRuns(graph);
  const auto cycles = Cycles::Make(graph, cost);
  std::vector<std::vector<std::pair<int, int>>> by_first(graph.size());  // Higher pose, and loop.
  std::vector<std::pair<int, int>> near;  // Poses between the two loops, and the other loop.
  for (int k = 0; k < std::ssize(graph.edges); ++k) {
    if (graph.edges[k].trusted) continue;
    const auto [first, last] = StretchOf(graph.edges[k]);
    if (first == last) continue;
    near.clear();
    for (int pose = first; pose >= std::max(run[first], first - kLinkReach); --pose) {
      for (auto each = std::ranges::lower_bound(by_first[pose], std::pair(last - kLinkReach, 0));
           each != by_first[pose].end() && each->first <= last + kLinkReach &&
           near.size() < kMostCompared;
           ++each) {
        const auto [other_last, other] = *each;
        const int between = first - pose + std::abs(last - other_last);
        // A cycle nearly as long as the loop's own with the odometry says nothing new.
        if (run[other_last] == run[last] && 2 * between <= last - first) {
          near.emplace_back(between, other);
        }
      }
    }
    by_first[first].emplace_back(last, k);
    const auto nearest = std::span(near).first(std::min<std::size_t>(near.size(), kLinksPerLoop));
    std::ranges::partial_sort(near, near.begin() + std::ssize(nearest));
    for (const auto& [between, other] : nearest) {
      Link& link = links_.emplace_back(Link{.one = k, .other = other, .between = between});
      link.chi2 = cycles->WithEachOther(k, other, &link.log_determinant);
    }
  }
  SetSpreads(spreads);
}

void LoopLinks::SetSpreads(const Spreads& spreads) {
  // The unit ball's volume, times a standard Gaussian's density at zero.
  const double half_dof = Dof(graph_->group) / 2.0;
  const double ball = -half_dof * std::log(2) - std::lgamma(half_dof + 1);
  for (Link& link : links_) {
    SmallVector sizes = spreads.OfSpan(link.between);
    if (graph_->group == Group::kFourDof) sizes.segment<2>(3).setOnes();  // Not in the cycle.
    link.log_volume = ball + link.log_determinant / 2 - std::log(sizes.prod());
  }
}

double LoopLinks::Link::Chance(int dof) const {
  return std::exp(log_volume + dof / 2.0 * std::log(chi2));
}

std::optional<double> LoopLinks::MedianOverRare(
    const std::function<double(const Link&)>& value) const {
  std::vector<double> rare;
  for (const Link& link : links_) {
    if (link.Chance(Dof(graph_->group)) < kRareChance && link.chi2 > 0) rare.push_back(value(link));
  }
  if (std::ssize(rare) < 5 + 5 * kRareChance * std::ssize(links_)) return std::nullopt;
  return MedianInPlace(rare);
}

std::optional<double> LoopLinks::Scale() const {
  return MedianOverRare([&](const Link& link) { return link.chi2 / Dof(graph_->group); });
}

std::optional<double> LoopLinks::Strain(const std::vector<Check>& checks) const {
  return MedianOverRare([&](const Link& link) { return checks[link.one].Chi2() / link.chi2; });
}

std::vector<std::vector<int>> LoopLinks::Clusters(std::optional<double> scale) const {
  const int dof = Dof(graph_->group), edges = static_cast<int>(graph_->edges.size());
  const double gate = scale ? kTailAllowance * Chi2Quantile(0.99, dof) * *scale : 0;
  DisjointSets sets(edges);
  for (const Link& link : links_) {
    if (scale ? link.chi2 < gate && link.Chance(dof) < kUncommonChance
              : link.Chance(dof) < kRareChance)
      sets.Join(link.one, link.other);
  }
  std::vector<std::vector<int>> clusters;
  std::vector<int> cluster_of(edges);
  for (int k = 0; k < edges; ++k) {
    if (graph_->edges[k].trusted) continue;
    if (sets.Find(k) == k) {
      cluster_of[k] = static_cast<int>(clusters.size());
      clusters.emplace_back();
    }
    clusters[cluster_of[sets.Find(k)]].push_back(k);
  }
  return clusters;
}

}  // namespace pgo::consensus
