// The robust back-end with no thresholds. docs/consensus.md explains the method.
#include <algorithm>
#include <numeric>

#include "pgobench/solvers/certifiable/escape.h"
#include "pgobench/solvers/consensus/clean.h"
#include "pgobench/solvers/consensus/search.h"

namespace pgo {
namespace {

// The edges in an order that depends on what they say and not on where the file has them.
std::vector<int> CanonicalOrder(const PoseGraph& graph) {
  std::vector<std::pair<std::uint64_t, int>> keys;
  keys.reserve(graph.edges.size());
  for (int k = 0; k < std::ssize(graph.edges); ++k) {
    const auto [low, high] = std::minmax(graph.edges[k].from, graph.edges[k].to);
    keys.emplace_back(static_cast<std::uint64_t>(low) << 32 | high, k);
  }
  const auto content = [&](int k) {
    const Edge& edge = graph.edges[k];
    const Pose& z = edge.measurement;
    return std::tuple(
        edge.from, edge.trusted, z.translation.x(), z.translation.y(), z.translation.z(),
        z.rotation.x(), z.rotation.y(), z.rotation.z(), z.scale,
        std::vector(edge.information.upper().begin(), edge.information.upper().end()));
  };
  std::ranges::sort(keys, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : content(a.second) < content(b.second);
  });
  std::vector<int> order;
  order.reserve(keys.size());
  for (const auto& key : keys) order.push_back(key.second);
  return order;
}

Solution PolishKept(Workspace& workspace, const std::vector<bool>& kept, Poses poses) {
  const PoseGraph graph = KeepEdges(workspace.graph(), kept);
  Workspace inner = workspace.For(graph);
  Solution solution = LeaveLocalMinimum(inner, {}, Optimizer(inner).Run(std::move(poses)));
  solution.weights.assign(kept.begin(), kept.end());
  return solution;
}

Solution SolveSorted(Workspace& workspace) {
  using consensus::Cleanliness;
  auto [cleanliness, whole, links] = consensus::LookAtWhole(workspace);
  if (cleanliness == Cleanliness::kClean) return whole;
  auto [found, conflicts] = consensus::Search(
      workspace, cleanliness == Cleanliness::kNearlyClean ? &whole.poses : nullptr,
      std::move(links));
  const bool keeps_all =
      !whole.poses.empty() && std::count(found.kept.begin(), found.kept.end(), false) == 0;
  Solution solution = keeps_all ? consensus::FinishWhole(workspace, std::move(whole))
                                : PolishKept(workspace, found.kept, std::move(found.poses));
  solution.iterations += found.iterations;
  solution.statistics["noise_scale"] = found.noises.local.scale;
  for (const double odds : found.odds) solution.evidence.push_back(odds == kUnbounded ? 0 : -odds);
  for (Conflict& conflict : conflicts) {
    std::vector<bool> kept = found.kept;
    for (const int loop : conflict.kept) kept[loop] = false;
    for (const int loop : conflict.rejected) kept[loop] = true;
    conflict.other_map = PolishKept(workspace, kept, std::move(conflict.other_map)).poses;
  }
  solution.conflicts = std::move(conflicts);
  const auto is_kept_loop = [&](const consensus::Hypothesis::Motion& motion) {
    return motion.kept;
  };
  if (std::ranges::none_of(found.motions, is_kept_loop)) {
    solution.notes["warning"] =
        "every loop was rejected; if the file's covariances may be far too tight, use "
        "least-squares";
  }
  return solution;
}

Solution SolveByConsensus(Workspace& workspace, const Options& /*options*/) {
  const PoseGraph& graph = workspace.graph();
  const std::vector<int> order = CanonicalOrder(graph);
  PoseGraph sorted = KeepEdges(graph, std::vector<bool>(graph.edges.size()));
  sorted.edges.reserve(order.size());
  for (const int k : order) sorted.edges.push_back(graph.edges[k]);
  // A self-loop moves no pose, and says nothing about the noise.
  for (Edge& edge : sorted.edges) edge.trusted |= edge.from == edge.to;
  Workspace inner = workspace.For(sorted);
  Solution solution = SolveSorted(inner);
  solution.start = inner.has_start() ? inner.Start() : inner.ComputeStart("odometry");

  for (std::vector<double>* values : {&solution.weights, &solution.evidence}) {
    const std::vector<double> by_sorted = *values;
    for (std::size_t k = 0; k < by_sorted.size(); ++k) (*values)[order[k]] = by_sorted[k];
  }
  for (Conflict& conflict : solution.conflicts) {
    for (std::vector<int>* loops : {&conflict.kept, &conflict.rejected}) {
      for (int& loop : *loops) loop = order[loop];
      std::ranges::sort(*loops);
    }
  }
  return solution;
}

}  // namespace

void AddConsensus(SolverRegistry& registry) {
  registry.solvers.Add({
      .name = "consensus",
      .help = "Rejects false loops with no threshold and no good start, and reports conflicts.",
      .solve = SolveByConsensus,
  });
}

}  // namespace pgo
