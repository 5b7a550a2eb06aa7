// False loops that are true ones, copied to other places with their measurements and matrices.
// Nothing about one of them, or about a run, tells it from a true one but where it leads.
#include <algorithm>
#include <array>
#include <span>
#include <tuple>

#include <fmt/format.h>

#include "pgobench/generators/generator.h"
#include "pgobench/generators/outliers/false_loops.h"
#include "pgobench/generators/random_stream.h"

namespace pgo {
namespace {

// Loops whose ends are both within this many poses of the loop before form a run.
constexpr int kLargestGapInRun = 10;

int EarlierEnd(const Edge& edge) { return std::min(edge.from, edge.to); }
int LaterEnd(const Edge& edge) { return std::max(edge.from, edge.to); }

bool JoinsRobots(const PoseGraph& graph, const Edge& edge) {
  return RobotOf(graph.ids[edge.from]) != RobotOf(graph.ids[edge.to]);
}

// The edges to copy, in the order in which a front-end finds them: the true loops, and of those
// the ones between robots where these are wanted. A graph without any lends its odometry.
std::vector<Edge> EdgesToCopy(const Scenario& scenario, bool between_robots) {
  const PoseGraph& graph = scenario.graph;
  std::array<std::vector<Edge>, 3> by_preference;
  for (std::size_t k = 0; k < graph.edges.size(); ++k) {
    const Edge& edge = graph.edges[k];
    if (scenario.is_false[k] || edge.from == edge.to) continue;
    const bool suits = !between_robots || JoinsRobots(graph, edge);
    by_preference[edge.trusted ? 2 : suits ? 0 : 1].push_back(edge);
  }
  for (std::vector<Edge>& edges : by_preference) {
    std::ranges::stable_sort(
        edges, {}, [](const Edge& edge) { return std::pair(LaterEnd(edge), EarlierEnd(edge)); });
    if (!edges.empty()) return std::move(edges);
  }
  throw InputError("the graph has no true edge to copy");
}

// From a random loop on, for a random length, unless the true run ends first.
std::span<const Edge> DrawTrueRun(std::span<const Edge> loops, int longest, RandomStream& random) {
  loops = loops.subspan(random.Below(loops.size()));
  loops = loops.first(std::min<std::size_t>(loops.size(), 1 + random.Below(longest)));
  const auto last = std::ranges::adjacent_find(loops, [](const Edge& a, const Edge& b) {
    return std::max(std::abs(EarlierEnd(b) - EarlierEnd(a)), LaterEnd(b) - LaterEnd(a)) >
           kLargestGapInRun;
  });
  return last == loops.end() ? loops : loops.first(last - loops.begin() + 1);
}

// The run with its first loop between two given poses.
std::vector<Edge> MovedRun(std::span<const Edge> run, int earlier, int later) {
  std::vector<Edge> copies(run.begin(), run.end());
  for (Edge& copy : copies) {
    const bool forward = copy.from < copy.to;
    (forward ? copy.from : copy.to) += earlier - EarlierEnd(run.front());
    (forward ? copy.to : copy.from) += later - LaterEnd(run.front());
  }
  return copies;
}

void AddCopiedLoops(bool between_robots, const Options& options, std::uint64_t seed,
                    const Poses& reference, Scenario* scenario) {
  constexpr int kTries = 10000;  // For one run.
  const char* name = between_robots ? "inter-robot" : "disguised";
  const PoseGraph& graph = scenario->graph;
  if (between_robots && RobotOf(graph.ids.front()) == RobotOf(graph.ids.back())) {
    throw InputError("inter-robot: the graph has one robot; robots differ in their ids' top byte");
  }
  LabelRestAsTrue(scenario);
  const int count = OutliersToAdd(graph, options);
  if (count == 0) return;
  RequireWholeReference(name, graph, reference);
  const std::vector<Edge> loops = EdgesToCopy(*scenario, between_robots);
  const double least_shift = options.Real("min_shift") * MeanStep(reference);
  // A copy that lands where it nearly fits would be no false loop.
  const auto is_false_loop = [&](const Edge& copy) {
    if (EarlierEnd(copy) < 0 || LaterEnd(copy) >= graph.size()) return false;
    const Pose claimed = reference[copy.from] * copy.measurement;
    return (between_robots ? JoinsRobots(graph, copy) : LaterEnd(copy) - EarlierEnd(copy) > 1) &&
           (claimed.translation - reference[copy.to].translation).norm() >= least_shift;
  };
  RandomStream random(seed, Draws::kOutliers);
  for (int added = 0, tries = 0; added < count;) {
    if (++tries > kTries) {
      throw InputError(fmt::format(
          "{}: found no place where a copied loop is {:.3g} m off; lower min_shift or group_size",
          name, least_shift));
    }
    const std::span<const Edge> run = DrawTrueRun(loops, options.Int("group_size"), random);
    const int a = random.Below(graph.size());
    const int b = random.Below(graph.size());
    const std::vector<Edge> copies = MovedRun(run, std::min(a, b), std::max(a, b));
    if (!std::ranges::all_of(copies, is_false_loop)) continue;
    for (auto copy = copies.begin(); copy != copies.end() && added < count; ++copy, ++added) {
      AddFalseLoop(copy->from, copy->to, copy->measurement, copy->information, scenario);
    }
    tries = 0;
  }
}

OutlierPolicy CopyingPolicy(const char* name, const char* help, bool between_robots) {
  return {.name = name,
          .help = help,
          .options = OutlierAmountOptions() +
                     OptionSpecs{{"group_size", 10, "Most loops in a copied run", 1, 1e6},
                                 LeastShiftOption()},
          .spoil =
              [=](const Options& options, std::uint64_t seed, const Poses& reference,
                  Scenario* scenario) {
                AddCopiedLoops(between_robots, options, seed, reference, scenario);
              },
          .needs_reference = true};
}

}  // namespace

void AddDisguisedPolicies(GeneratorRegistry& registry) {
  registry.policies.Add(
      CopyingPolicy("disguised", "True loops and runs of them, copied to other places", false));
  registry.policies.Add(
      CopyingPolicy("inter-robot", "Disguised loops that join two different robots", true));
}

}  // namespace pgo
