#include "pgobench/solvers/consensus/starts.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

namespace pgo::consensus {
namespace {

// For each loop across a gap in the odometry, the triangles of such loops that it closes. With no
// odometry there are no runs, and this is all the support that a loop can show.
std::vector<int> Triangles(const Factors& factors) {
  const PoseGraph& graph = factors.graph();
  const auto crosses = [&](int loop) {
    return !factors.OnOneStretch(graph.edges[loop].from, graph.edges[loop].to);
  };
  std::map<int, std::map<int, Pose>> seen_from;
  for (const int loop : factors.loops() | std::views::filter(crosses)) {
    const Edge& edge = graph.edges[loop];
    seen_from[edge.from].emplace(edge.to, edge.measurement);
    seen_from[edge.to].emplace(edge.from, Inverse(edge.measurement));
  }
  std::vector<int> triangles(factors.size());
  for (const int loop : factors.loops() | std::views::filter(crosses)) {
    const Edge& edge = graph.edges[loop];
    const std::map<int, Pose>& seen = seen_from[edge.to];
    for (const auto& [third, direct] : seen_from[edge.from]) {
      const auto onward = seen.find(third);
      if (onward == seen.end()) continue;
      const Pose gap = Between(direct, edge.measurement * onward->second);
      const double side = (direct.translation.norm() + onward->second.translation.norm() +
                           edge.measurement.translation.norm()) /
                          3;
      if (Angle(gap.rotation) < kSmall && gap.translation.norm() < kSmall * side) ++triangles[loop];
    }
  }
  return triangles;
}

}  // namespace

Explanation OdometryAlone(const Objective& objective) {
  const Factors& factors = objective.factors();
  const std::vector<int> triangles = Triangles(factors);
  Explanation alone{std::vector<Level>(factors.size())};
  std::vector<std::tuple<int, int, int>> ranked;
  for (const Run& run : objective.sites() | std::views::join) {
    if (run[0] >= factors.edges()) continue;
    for (const int loop : run) alone.levels[loop] = kFalse;
    const int middle = run[run.size() / 2];
    const auto [low, high] = factors.EndsOf(middle);
    if (factors.OnOneStretch(low, high)) continue;
    ranked.emplace_back(-std::ssize(run) - triangles[middle], high - low, middle);
  }
  std::ranges::sort(ranked);
  std::vector<int> bridges;
  bridges.reserve(ranked.size());
  for (const auto& [support, span, loop] : ranked) bridges.push_back(loop);
  objective.Connect(bridges, &alone.levels);
  return alone;
}

// All covariances scale alike, so one check serves every scale. It is made at the least, where the
// density of a false loop owes nothing to the noise. A parked robot's loops have no say.
double LikeliestScale(Objective& objective, Explanation alone) {
  const Factors& factors = objective.factors();
  const double least = 1.5 * std::log(kRounding);
  alone.scales = Scales::Uniform(least);
  const Checked checked = objective.Examine(std::move(alone));
  // At this scale hardly any loops agree, so the middle of a site's longest run speaks for it.
  std::vector<bool> speaks(factors.size());
  for (const Site& site : objective.sites()) {
    const Run& run = *std::ranges::max_element(site, {}, &Run::size);
    speaks[run[run.size() / 2]] = factors[run[0]].noise != kStillLoop;
  }
  std::vector<Move> moves = ProposeMoves(factors, objective.sites(), checked, -kUnbounded);
  std::erase_if(moves, [&](const Move& move) {
    return move.median < 0 ||
           std::ranges::none_of(move.changes, [&](Change change) { return speaks[change.factor]; });
  });
  std::pair best(-kUnbounded, 0.0);
  const int steps = static_cast<int>(-least / std::log(kLevelRatio));
  for (int step = -steps; step <= steps; ++step) {
    const double scale = step * std::log(kLevelRatio);
    double score = Scales::Uniform(scale).LogPrior(0.25);
    for (const Move& move : moves) {
      const Innovation& innovation = checked.innovations.factors[move.median];
      const double gain = -(innovation.chi2 * std::exp(least - scale) + innovation.log_determinant +
                            factors[move.median].rank * (scale - least)) /
                              2 -
                          move.if_false;
      score += std::log1p(kChance * kChance * std::exp(std::min(gain, kDecisiveGain)));
    }
    best = std::max(best, {score, scale});
  }
  return best.second;
}

bool IsCrumpled(const Factors& factors, const Poses& poses) {
  double strain = 0, steps = 0;
  for (int k = 0; k < factors.edges(); ++k) {
    if (!factors[k].IsOdometry()) continue;
    ++steps;
    const double square = std::pow(factors.JumpOf(k, poses) / kLargestNoise, 2);
    if (square > kSmall && !factors.IsWithinStated(k, poses)) strain += square;
  }
  return strain > steps;
}

}  // namespace pgo::consensus
