#include <algorithm>
#include <optional>
#include <vector>

#include "pgobench/graph/pose_graph.h"
#include "pgobench/harness/figures/map.h"
#include "pgobench/harness/figures/thinned.h"

namespace pgo {
namespace {

struct FactorVerdict {
  FactorVerdict(const std::vector<double>& weights, const std::vector<bool>& labels, std::size_t k)
      : rejected(!weights.empty() && weights[k] < kRejectedBelow),
        labelled(!labels.empty()),
        is_false(labelled && labels[k]) {}

  bool rejected;
  bool labelled;
  bool is_false;
};

std::optional<LoopKind> KindOfEdge(const FactorVerdict& edge, bool trusted, bool suspect) {
  using enum LoopKind;
  if (suspect && !edge.rejected) return kSuspect;
  if (trusted && edge.is_false) return edge.rejected ? kFalseOdometryRejected : kFalseOdometryKept;
  if (trusted) return edge.rejected ? std::optional(kOdometryRejected) : std::nullopt;
  if (!edge.labelled) return edge.rejected ? kRejected : kKept;
  if (edge.is_false) return edge.rejected ? kFalseRejected : kFalseKept;
  return edge.rejected ? kTrueRejected : kTrueKept;
}

std::optional<LoopKind> KindOfPrior(const FactorVerdict& prior) {
  using enum LoopKind;
  if (prior.is_false) return prior.rejected ? kFalsePriorRejected : kFalsePriorKept;
  return prior.rejected ? std::optional(kPriorRejected) : std::nullopt;
}

// Ids with more top bytes than there are letters are no robots' keys, and would flood the legend.
std::vector<MapSketch::Robot> RobotsToTellApart(const PoseGraph& graph) {
  std::vector<MapSketch::Robot> robots;
  for (int k = 0; k < graph.size(); ++k) {
    const int code = RobotOf(graph.ids[k]);
    if (robots.empty() || robots.back().code != code) robots.push_back({code, k});
  }
  if (robots.size() == 1 || robots.size() > 26) robots.clear();
  return robots;
}

// Gives the first point that thinning leaves from this one on.
struct Renumbering {
  void operator()(int& point) const {
    if (after < before) point = static_cast<int>((point * (after - 1) + before - 2) / (before - 1));
  }

  std::int64_t before;
  std::int64_t after;
};

Renumbering ThinPath(int detail, std::vector<MapSketch::Point>* points, std::vector<int>* breaks) {
  const std::int64_t before = std::ssize(*points);
  *points = Thinned(std::move(*points), std::max(2, detail));
  const Renumbering renumber{before, std::ssize(*points)};
  std::ranges::for_each(*breaks, renumber);
  breaks->erase(std::ranges::unique(*breaks).begin(), breaks->end());
  return renumber;
}

std::vector<int> OdometryBreaks(const PoseGraph& graph) {
  std::vector<bool> follows(graph.size(), false);
  for (const Edge& edge : graph.edges) {
    if (edge.trusted && std::abs(edge.from - edge.to) == 1) {
      follows[std::max(edge.from, edge.to)] = true;
    }
  }
  std::vector<int> breaks;
  for (int i = 1; i < graph.size(); ++i) {
    if (!follows[i]) breaks.push_back(i);
  }
  return breaks;
}

void CentreSketch(MapSketch* sketch) {
  if (sketch->points.empty()) return;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [low, high] =
        std::ranges::minmax(sketch->points, {}, [axis](const auto& p) { return p[axis]; });
    const double middle = low[axis] / 2 + high[axis] / 2;
    for (MapSketch::Point& point : sketch->points) point[axis] -= middle;
    for (MapSketch::Point& point : sketch->reference) point[axis] -= middle;
  }
}

}  // namespace

MapSketch Simplified(MapSketch sketch, int detail) {
  const Renumbering renumber = ThinPath(detail, &sketch.points, &sketch.breaks);
  ThinPath(detail, &sketch.reference, &sketch.reference_breaks);
  for (MapSketch::Robot& robot : sketch.robots) renumber(robot.first);
  // Each kind has a share of its own, so that the one mistake among many loops is always drawn.
  for (MapSketch::Loops& loops : sketch.loops) {
    loops.drawn = Thinned(std::move(loops.drawn), std::max(2, detail / 4));
    for (auto& ends : loops.drawn) std::ranges::for_each(ends, renumber);
  }
  return sketch;
}

MapSketch SketchMap(const PoseGraph& graph, const Poses& poses, const MapMarks& marks, int detail) {
  MapSketch sketch = {.dims = SpaceDim(graph.group),
                      .poses = graph.size(),
                      .breaks = OdometryBreaks(graph),
                      .reference = marks.reference,
                      .reference_breaks = marks.reference_breaks,
                      .robots = RobotsToTellApart(graph)};
  for (const Pose& pose : poses) {
    sketch.points.push_back({pose.translation.x(), pose.translation.y(), pose.translation.z()});
  }
  CentreSketch(&sketch);

  std::vector<bool> suspect(graph.edges.size(), false);
  for (const int edge : marks.suspects) suspect[edge] = true;
  const auto draw = [&](std::optional<LoopKind> kind, int from, int to) {
    if (!kind) return;
    MapSketch::Loops& loops = sketch.loops[static_cast<int>(*kind)];
    loops.drawn.push_back({from, to});
    ++loops.count;
  };
  for (std::size_t e = 0; e < graph.edges.size(); ++e) {
    const Edge& edge = graph.edges[e];
    draw(KindOfEdge({marks.weights, marks.is_false, e}, edge.trusted, suspect[e]), edge.from,
         edge.to);
  }
  for (std::size_t k = 0; k < graph.priors.size(); ++k) {
    const int pose = graph.priors[k].pose;
    draw(KindOfPrior({marks.prior_weights, marks.prior_is_false, k}), pose, pose);
  }
  return Simplified(std::move(sketch), detail);
}

}  // namespace pgo
