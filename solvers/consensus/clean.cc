#include "pgobench/solvers/consensus/clean.h"

#include <algorithm>

#include "pgobench/graph/cost.h"
#include "pgobench/solvers/certifiable/escape.h"
#include "pgobench/solvers/consensus/clusters.h"
#include "pgobench/solvers/consensus/jury.h"
#include "pgobench/solvers/consensus/posterior.h"
#include "pgobench/solvers/linear/pattern.h"

namespace pgo::consensus {
namespace {

// A clean graph is at its optimum, or near enough to be checked, after this many steps.
constexpr int kStepsBeforeChecking = 8;
// In flops per edge. A graph that fills in heavily and has not converged is not worth checking, and
// one that fills in absurdly is not worth solving.
constexpr double kHeavyFill = 3e5, kAbsurdFill = 2e7;
// With many false loops, least squares crumples the map until all residuals are large alike and
// none stands out. But then more than this share of them are as large as an unrelated match's.
constexpr double kMostDoubtful = 0.05;
// The shares of loops, and of stretches of odometry, that may stand out in a nearly clean graph.
constexpr double kMostSuspects = 0.05;
constexpr double kHeavyTail = 2, kWideScale = 3, kMostStrain = 4;

// Whether noise of this scale would be nearly as large as a typical step itself.
bool IsCramped(const PoseGraph& graph, const Spreads& spreads, double scale) {
  constexpr double kLeastRoomPerAxis = 1;  // Nats.
  const SmallVector& sizes = spreads.OfSpan(1);
  int balance = 0;
  for (std::size_t k = 0; k < graph.edges.size(); k += 1 + graph.edges.size() / 50) {
    if (!graph.edges[k].trusted) continue;
    Check check{.dof = ResidualDim(graph.group)};
    for (int axis = 0; axis < check.dof; ++axis) {
      check.spread[axis] = sizes[axis] * sizes[axis] * graph.edges[k].information(axis, axis);
    }
    balance += LogRoom(check, scale) < kLeastRoomPerAxis * check.dof ? 1 : -1;
  }
  return balance > 0;
}

// A false cluster's loops vouch for each other, and the strain shows in the odometry instead.
// Returns the share of its bare stretches that stand out.
double SuspectStretches(const PoseGraph& graph, const Checks& checks, Noise noise) {
  std::vector<Check> stretches;
  for (std::size_t k = 0; k < graph.edges.size(); ++k) {
    if (graph.edges[k].trusted && checks.edges[k].dof > 0) stretches.push_back(checks.edges[k]);
  }
  if (stretches.empty()) return 0;
  const Densities densities({noise.scale, std::max(noise.tail, kHeavyTail)});
  // Among many, some stand out by luck.
  const double chance = 1 - 8.0 / (40 + std::ssize(stretches));
  const auto suspects = std::ranges::count_if(stretches, [&](Check check) {
    check.spread.fill(1e30);  // It is not this step that would be an unrelated match.
    return LogOdds(check, densities, chance) < 0;
  });
  return static_cast<double>(suspects) / std::ssize(stretches);
}

Cleanliness Grade(Workspace& workspace, const Poses& poses, Noise* noise,
                  std::optional<LoopLinks>* links) {
  const PoseGraph& graph = workspace.graph();
  const Spreads spreads(graph, poses);
  const Checks checks = CheckAll(workspace, poses, spreads);
  const auto phase = workspace.Time("judge");
  std::vector<Exhibit> loops;
  loops.reserve(graph.edges.size());
  for (std::size_t k = 0; k < graph.edges.size(); ++k) {
    const Edge& edge = graph.edges[k];
    if (edge.trusted) continue;
    loops.push_back({checks.edges[k], true, true, 1, std::abs(edge.to - edge.from)});
  }
  const int count = static_cast<int>(loops.size());
  const Verdict verdict = Judge(loops, {count});
  *noise = verdict.noises.local;

  // With few loops the whole search is cheap, and weighs clusters exactly.
  const auto is_notable = [&](const Check& check) {
    return check.Chi2() > Chi2Quantile(0.99, check.dof) * noise->scale;
  };
  const auto suspect_loops =
      std::ranges::count_if(verdict.odds, [](double odds) { return odds < 0; });
  const double suspects =
      std::max(1.0 * suspect_loops / count, SuspectStretches(graph, checks, *noise));
  if (verdict.doubtful > kMostDoubtful * count || suspects > kMostSuspects ||
      (count < kFewLoops && std::ranges::any_of(checks.edges, is_notable))) {
    return Cleanliness::kDirty;
  }
  // A heavy tail or a wide scale can be the front-end's, or can hide the strain of false loops.
  // Cycles between neighbouring loops owe nothing to the solve, and tell which.
  const bool wide = noise->scale > kWideScale;
  if (suspects > 0 || wide || noise->tail <= kHeavyTail ||
      IsCramped(graph, spreads, noise->scale)) {
    const std::optional<double> strain =
        links->emplace(graph, workspace.cost(), spreads).Strain(checks.edges);
    // A sparse graph can be bent to fit any loops at all, so there a wide scale needs that witness.
    const bool sparse = 2 * count < graph.size();
    if (strain ? *strain > kMostStrain : wide && sparse) return Cleanliness::kDirty;
  }
  return suspects > 0 ? Cleanliness::kNearlyClean : Cleanliness::kClean;
}

// Loops between unrelated places fill the factor in as few real maps do.
double FlopsPerEdge(Workspace& workspace) {
  const PoseGraph& graph = workspace.graph();
  try {
    return workspace.pattern()->Flops(Dof(graph.group)) / std::ssize(graph.edges);
  } catch (const SolveError&) {
    return kUnbounded;  // It would not even fit in memory.
  }
}

}  // namespace

Solution FinishWhole(Workspace& workspace, Solution solution) {
  if (solution.status != Status::kConverged) {
    // From the start again: going on would reset the damping, and might reach another minimum.
    solution = Optimizer(workspace).Run(workspace.Start());
    solution.iterations += kStepsBeforeChecking;
  }
  return LeaveLocalMinimum(workspace, {}, std::move(solution));
}

FirstLook LookAtWhole(Workspace& workspace) {
  const bool has_loops = std::ranges::count(workspace.graph().edges, false, &Edge::trusted) > 0;
  const double flops = has_loops ? FlopsPerEdge(workspace) : 0;
  if (flops > kAbsurdFill) return {Cleanliness::kDirty, {}};
  Solution solution =
      Optimizer(workspace, {.max_iterations = kStepsBeforeChecking}).Run(workspace.Start());
  if (flops > kHeavyFill && solution.status != Status::kConverged)
    return {Cleanliness::kDirty, std::move(solution)};
  Noise noise;
  std::optional<LoopLinks> links;
  const Cleanliness grade =
      has_loops ? Grade(workspace, solution.poses, &noise, &links) : Cleanliness::kClean;
  if (grade != Cleanliness::kClean) return {grade, std::move(solution), std::move(links)};
  solution = FinishWhole(workspace, std::move(solution));
  if (has_loops) solution.statistics["noise_scale"] = noise.scale;
  return {grade, std::move(solution)};
}

}  // namespace pgo::consensus
