#include "pgobench/solvers/consensus/search.h"

#include <algorithm>

#include "pgobench/solvers/consensus/challenge.h"
#include "pgobench/solvers/consensus/clusters.h"
#include "pgobench/solvers/consensus/settle.h"

namespace pgo::consensus {
namespace {

constexpr int kRoundsToLearnScale = 4;

Hypothesis OdometryAlone(Workspace& workspace, const Clusters& clusters,
                         const Background& background) {
  Hypothesis bare{.background = background};
  for (const Edge& edge : workspace.graph().edges) bare.kept.push_back(edge.trusted);
  BridgeGaps(workspace.graph(), clusters, {}, &bare);
  Examine(workspace, clusters, true, &bare);
  bare.background.exact = bare.exact;
  return bare;
}

// A run of loops that agree with each other, and that nothing but the odometry mildly contradicts,
// is likelier true than the odometry's covariances are exact. So before giving up on every loop,
// the best such run is tried, with the noise fitted again in its light.
void TryBestRun(Workspace& workspace, const Clusters& clusters, Hypothesis* best) {
  constexpr double kMildMisfit = 12;
  const Hypothesis::Motion* run = nullptr;
  for (const Hypothesis::Motion& motion : best->motions) {
    if (motion.kept) return;
    if (clusters[motion.cluster].size() >= kShortestRun && (!run || motion.odds > run->odds))
      run = &motion;
  }
  if (!run) return;
  Hypothesis tried = *best;
  for (const int loop : clusters[run->cluster]) tried.kept[loop] = true;
  Examine(workspace, clusters, false, &tried);
  const Hypothesis::Motion& forced = WholeOf(tried, run->cluster);
  if (forced.misfit > kMildMisfit) return;
  if (forced.odds > 0) Settle(workspace, clusters, &tried);
  *best = std::move(tried);
}

}  // namespace

Finding Search(Workspace& workspace, const Poses* nearly_clean,
               std::optional<LoopLinks> known_links) {
  const PoseGraph& graph = workspace.graph();
  const Spreads spreads(graph, workspace.ComputeStart("odometry"));
  if (known_links) known_links->SetSpreads(spreads);
  const LoopLinks links =
      known_links ? std::move(*known_links) : LoopLinks(graph, workspace.cost(), spreads);
  const Background background{
      static_cast<int>(std::ranges::count(graph.edges, false, &Edge::trusted)), links.Scale()};
  Clusters clusters = links.Clusters({});
  Hypothesis best;
  if (nearly_clean) {
    best = {std::vector<bool>(graph.edges.size(), true), background, *nearly_clean};
    Examine(workspace, clusters, false, &best);
  } else {
    best = OdometryAlone(workspace, clusters, background);
  }

  // As the scale becomes known, looser clusters show, and dropped loops get another hearing.
  const auto cluster_again = [&] {
    Clusters found = links.Clusters(best.noises.local.scale);
    if (found == clusters) return;
    clusters = std::move(found);
    Examine(workspace, clusters, false, &best);
  };
  Settle(workspace, clusters, &best, kRoundsToLearnScale);
  cluster_again();
  Settle(workspace, clusters, &best);
  cluster_again();
  Settle(workspace, clusters, &best);

  TryBestRun(workspace, clusters, &best);

  std::vector<Conflict> conflicts;
  const auto is_out = [](const Hypothesis::Motion& motion) {
    return !motion.kept && !motion.inner;
  };
  if (std::ranges::any_of(best.motions, is_out)) {
    conflicts =
        HearChallenges(workspace, clusters, OdometryAlone(workspace, clusters, background), &best);
  }
  return {std::move(best), std::move(conflicts)};
}

}  // namespace pgo::consensus
