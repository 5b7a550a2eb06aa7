#include "pgobench/harness/inspect/misreadings.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "pgobench/graph/cost.h"
#include "pgobench/graph/io/text.h"
#include "pgobench/harness/inspect/covariance_verdict.h"
#include "pgobench/solvers/init/spanning_tree.h"

namespace pgo {
namespace {

// One χ² is clearly below another when its residuals are half as large.
constexpr double kClearlyLess = 4;

// The fixed poses but for the first of each piece.
std::vector<int> LaterFixes(const PoseGraph& graph) {
  const std::vector<int> pieces = Pieces(graph);
  std::set<int> held;
  std::vector<int> later;
  for (const int pose : graph.fixed) {
    if (!held.insert(pieces[pose]).second) later.push_back(pose);
  }
  return later;
}

PoseGraph WithoutFixes(PoseGraph graph, const std::vector<int>& poses) {
  std::erase_if(graph.fixed, [&](int pose) { return std::ranges::binary_search(poses, pose); });
  return graph;
}

PoseGraph WithLoopsInverted(PoseGraph graph) {
  for (Edge& edge : graph.edges) {
    if (!edge.trusted) edge.measurement = Inverse(edge.measurement);
  }
  return graph;
}

// For each loop, its χ² along the odometry, and its χ² once the loop before it is closed. The
// second spans little odometry where loops come in runs, so drift does not blur it.
std::vector<double> ShortCycleChi2(const PoseGraph& graph, Cost cost) {
  const Poses chain = ChainAlong(graph, GrowTree(graph, TreeKind::kOdometry));
  std::vector<const Edge*> loops;
  for (const Edge& edge : graph.edges) {
    if (!edge.trusted) loops.push_back(&edge);
  }
  std::ranges::stable_sort(loops, {},
                           [](const Edge* edge) { return std::max(edge->from, edge->to); });
  std::vector<double> chi2;
  Pose closing;  // Moves the later end of the loop before to where that loop puts it.
  for (const Edge* loop : loops) {
    const Pose& from = chain[loop->from];
    const Pose& to = chain[loop->to];
    const bool forward = loop->from < loop->to;
    chi2.push_back(Chi2(graph.group, cost, *loop, from, to));
    chi2.push_back(Chi2(graph.group, cost, *loop, forward ? from : closing * from,
                        forward ? closing * to : to));
    const Pose gap = from * loop->measurement * Inverse(to);
    closing = forward ? gap : Inverse(gap);
  }
  return chi2;
}

// False loops fit as badly either way, and so cast few votes.
bool CyclesFavour(const PoseGraph& mended, const PoseGraph& written, Cost cost) {
  const std::vector<double> after = ShortCycleChi2(mended, cost);
  const std::vector<double> before = ShortCycleChi2(written, cost);
  int in_favour = 0;
  int against = 0;
  for (std::size_t k = 0; k < after.size(); ++k) {
    in_favour += kClearlyLess * after[k] < before[k];
    against += kClearlyLess * before[k] < after[k];
  }
  return in_favour > 2 * against;
}

class Rereading {
 public:
  Rereading(const PoseGraph& graph, const Solution& map, const KeptFit& fit,
            const SolveRequest& robust, const SolverRegistry& registry)
      : graph_(graph), map_(map), fit_(fit), robust_(robust), registry_(registry) {}

  std::optional<Misreading> SecondFix() const {
    const std::vector<int> later = LaterFixes(graph_);
    if (later.empty() || !FixesResist(later)) return std::nullopt;
    const std::optional<std::string> gain = GainOf(WithoutFixes(graph_, later));
    if (!gain) return std::nullopt;
    const std::string cause = fmt::format(
        "the second FIX, on pose {}{}", graph_.ids[later.front()],
        later.size() > 1 ? fmt::format(", or one of the {} after it", later.size() - 1) : "");
    return Misreading{
        "second-fix", cause,
        fmt::format("The cause is {}: it holds its pose where the edges do not put it, as when "
                    "each run has a frame of its own. With only the first FIX, {}. Remove the "
                    "others from the file.",
                    cause, *gain)};
  }

  std::optional<Misreading> InvertedLoops() const {
    const PoseGraph inverted = WithLoopsInverted(graph_);
    if (!CyclesFavour(inverted, graph_, map_.cost)) return std::nullopt;
    const std::optional<std::string> gain = GainOf(inverted);
    if (!gain) return std::nullopt;
    return Misreading{"inverted-loops", "the direction of the loops, which fit when inverted",
                      fmt::format("The loops fit when inverted: {}. An edge from i to j must hold "
                                  "pose j in the frame of pose i, so swap the two ids of each "
                                  "loop, or invert its transform.",
                                  *gain)};
  }

 private:
  // A solver meets fixes that disagree by cutting the graph between them, or by straining it.
  bool FixesResist(const std::vector<int>& later) const {
    if (LaterFixes(fit_.graph).size() < later.size()) return true;
    return StrainFalls(
        NoiseScaleFrom(WithoutFixes(fit_.graph, later), fit_.optimum, map_.cost, robust_.threads));
  }

  bool StrainFalls(std::optional<double> scale) const {
    const double before = fit_.NoiseScale().value_or(0);
    return scale && before > 1 && kClearlyLess * *scale * *scale < before * before;
  }

  // In words, if the mended graph is explained better than the written one.
  std::optional<std::string> GainOf(const PoseGraph& mended) const {
    const Solution map = Solve(mended, robust_, registry_);
    if (!map.HasAnswer()) return std::nullopt;
    const KeptFit fit(mended, map, robust_.threads);
    // A lone loop fits anything that is free to move, so it proves nothing. Odometry is presumed
    // true, and counts double.
    const auto credit = [](const KeptFit& each) {
      return std::ssize(each.graph.edges) + std::ssize(each.graph.priors) +
             std::ranges::count(each.graph.edges, true, &Edge::trusted);
    };
    const bool keeps_more = credit(fit) >= credit(fit_) + 2;
    if (!keeps_more && !StrainFalls(fit.NoiseScale())) return std::nullopt;
    // Keeping more is no gain if it takes a far larger noise to do so.
    if (fit_.NoiseScale() &&
        fit.NoiseScale() > kTolerableNoiseRatio * std::max(*fit_.NoiseScale(), 1.0)) {
      return std::nullopt;
    }
    std::string text = fit.rejected == 0
                           ? "everything fits"
                           : fmt::format("all but {} fit", Counted(fit.rejected, "factor"));
    if (fit.NoiseScale()) text += fmt::format(" at a noise scale of {:.2g}", *fit.NoiseScale());
    return text + (keeps_more ? fmt::format(", where now {} rejects {}", robust_.solver,
                                            Counted(fit_.rejected, "factor"))
                              : fmt::format(", where now the scale is {:.3g}",
                                            fit_.NoiseScale().value_or(0)));
  }

  const PoseGraph& graph_;
  const Solution& map_;
  const KeptFit& fit_;
  const SolveRequest& robust_;
  const SolverRegistry& registry_;
};

}  // namespace

std::optional<Misreading> FindMisreading(const PoseGraph& graph, const Solution& map,
                                         const KeptFit& fit, const SolveRequest& robust,
                                         const SolverRegistry& registry) {
  double scale = fit.NoiseScale().value_or(1);
  for (const NoiseEstimate& noise : map.noise) scale = std::max(scale, noise.scale);
  if (fit.rejected == 0 && map.biases.empty() && scale <= kTolerableNoiseRatio) return std::nullopt;
  const Rereading rereading(graph, map, fit, robust, registry);
  if (std::optional<Misreading> found = rereading.SecondFix()) return found;
  return rereading.InvertedLoops();
}

}  // namespace pgo
