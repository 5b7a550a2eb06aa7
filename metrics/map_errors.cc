#include "pgobench/metrics/map_errors.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "pgobench/metrics/association.h"
#include "pgobench/metrics/metric.h"
#include "pgobench/metrics/pieces.h"
#include "pgobench/metrics/trajectory_error.h"

namespace pgo {
namespace {

std::vector<int> ChosenPieces(const Outcome& outcome, const Options& options) {
  const std::string& choice = options.String("pieces");
  if (choice == "true") {
    return PiecesWithout(outcome.graph, outcome.is_false, outcome.prior_is_false);
  }
  if (choice == "kept") return PiecesOfAnswer(outcome);
  std::vector<int> pieces(outcome.graph.size());
  if (choice == "robots") std::ranges::transform(outcome.graph.ids, pieces.begin(), RobotOf);
  return pieces;
}

// A map beside its reference. Each list has an entry for each pose that the reference knows.
struct AlignedMap {
  AlignedMap(const Outcome& outcome, const Poses& poses, const Options& options)
      : reference(ChosenReference(outcome, options)) {
    const std::string& align = options.String("align");
    const std::vector<int> all_pieces = ChosenPieces(outcome, options);
    const Alignment alignment =
        align == "auto" ? NaturalAlignment(outcome.graph.group) : ParseAlignment(align);
    estimate =
        SelectPoses(AlignedByPiece(poses, all_pieces, reference, alignment), reference.indices);
    for (const int pose : reference.indices) {
      pieces.push_back(all_pieces[pose]);
      robots.push_back(RobotOf(outcome.graph.ids[pose]));
    }
  }

  const Reference& reference;
  Poses estimate;
  std::vector<int> pieces;
  std::vector<int> robots;
};

double SummaryOf(std::vector<double> errors, const std::string& statistic) {
  if (statistic == "rmse") return RootMeanSquare(errors);
  if (statistic == "mean_square") return std::pow(RootMeanSquare(errors), 2);
  const ErrorSummary summary = SummarizeErrors(std::move(errors));
  return statistic == "mean" ? summary.mean : statistic == "median" ? summary.median : summary.max;
}

// `robots` has the robot of each error.
double ChosenSummary(std::vector<double> errors, const std::vector<int>& robots,
                     const Options& options) {
  const std::string& statistic = options.String("statistic");
  const std::string& chosen = options.String("robot");
  if (errors.empty()) return kUndefined;
  if (chosen == "all") return SummaryOf(std::move(errors), statistic);
  if (chosen != "worst" && chosen.size() != 1) {
    throw InputError("robot must be all, worst or a robot's letter, not '" + chosen + "'");
  }
  std::map<int, std::vector<double>> by_robot;
  for (std::size_t k = 0; k < errors.size(); ++k) {
    if (chosen == "worst" || robots[k] == chosen[0]) by_robot[robots[k]].push_back(errors[k]);
  }
  double worst = kUndefined;
  for (auto& [robot, own] : by_robot)
    worst = std::fmax(worst, SummaryOf(std::move(own), statistic));
  return worst;
}

// As positions in the reference, which may know only some of the poses.
PosePairs PairsOfTrueEdges(const Outcome& outcome, const Reference& reference) {
  std::vector<int> position(outcome.graph.size(), -1);
  for (std::size_t k = 0; k < reference.indices.size(); ++k) position[reference.indices[k]] = k;
  PosePairs pairs;
  for (std::size_t k = 0; k < outcome.graph.edges.size(); ++k) {
    const int from = position[outcome.graph.edges[k].from];
    const int to = position[outcome.graph.edges[k].to];
    const bool is_false = !outcome.is_false.empty() && outcome.is_false[k];
    if (from >= 0 && to >= 0 && from != to && !is_false) pairs.emplace_back(from, to);
  }
  return pairs;
}

// A pair counts for the robot of its first pose.
double PairError(const Outcome& outcome, const Options& options,
                 std::vector<double> PoseErrors::* part, double unit) {
  const AlignedMap map(outcome, outcome.poses, options);
  const bool by_edges = options.String("pairs") == "edges";
  PosePairs pairs = by_edges ? PairsOfTrueEdges(outcome, map.reference)
                             : PairsByFrames(map.estimate.size(), options.Int("delta"));
  // One robot's last frame and the next one's first are no stretch of any path.
  std::erase_if(pairs, [&](const std::pair<int, int>& pair) {
    return map.pieces[pair.first] != map.pieces[pair.second] ||
           (!by_edges && map.robots[pair.first] != map.robots[pair.second]);
  });
  std::vector<double> errors = RelativeErrors(map.estimate, map.reference.poses, pairs).*part;
  for (double& error : errors) error *= unit;
  std::vector<int> robots;
  for (const auto& [first, second] : pairs) robots.push_back(map.robots[first]);
  return ChosenSummary(std::move(errors), robots, options);
}

}  // namespace

OptionSpecs MapErrorOptions() {
  Strings alignments = AlignmentNames();
  alignments.insert(alignments.begin(), "auto");
  return {{.name = "align",
           .default_value = "auto",
           .help = "How the map is moved onto the reference; auto is sim for Sim(3), else se",
           .choices = alignments},
          {.name = "against",
           .default_value = "truth",
           .help = "The reference; with no truth, it is the outlier-free optimum",
           .choices = {"truth", "optimum"}},
          {.name = "statistic",
           .default_value = "rmse",
           .help = "Over the poses or pairs of one map",
           .choices = {"rmse", "mean", "median", "max", "mean_square"}},
          {.name = "pieces",
           .default_value = "true",
           .help = "What is aligned by itself: each piece that the true factors or the kept ones "
                   "hold together, each robot, or the whole map",
           .choices = {"true", "kept", "robots", "whole"}},
          {"robot", "all", "Whose poses count: all, a robot's letter, or the worst robot's"}};
}

OptionSpecs PairOptions() {
  return {{.name = "pairs",
           .default_value = "frames",
           .help = "Poses `delta` apart, end to end, or those that a true edge joins",
           .choices = {"frames", "edges"}},
          {"delta", 1, "Frames between the poses of a pair", 1, 1e9}};
}

const Reference& ChosenReference(const Outcome& outcome, const Options& options) {
  return options.String("against") == "optimum" ? outcome.optimum() : outcome.reference();
}

std::vector<int> PiecesOfAnswer(const Outcome& outcome) {
  return PiecesWithout(outcome.graph, RejectedByWeight(outcome.weights),
                       RejectedByWeight(outcome.prior_weights));
}

double PositionError(const Outcome& outcome, const Poses& poses, const Options& options) {
  if (poses.empty()) return kUndefined;
  const AlignedMap map(outcome, poses, options);
  const std::vector<double> all = AbsoluteErrors(map.estimate, map.reference.poses).translation;
  std::vector<int> sizes(std::ranges::max(map.pieces) + 1);
  for (const int piece : map.pieces) ++sizes[piece];
  std::vector<double> errors;
  std::vector<int> robots;
  for (std::size_t k = 0; k < all.size(); ++k) {
    // A pose that is a piece by itself is aligned exactly, and would only dilute the others'
    // errors.
    if (sizes[map.pieces[k]] == 1 && all.size() > 1) continue;
    errors.push_back(all[k]);
    robots.push_back(map.robots[k]);
  }
  return ChosenSummary(std::move(errors), robots, options);
}

double PairTranslationError(const Outcome& outcome, const Options& options) {
  return PairError(outcome, options, &PoseErrors::translation, 1);
}

double PairRotationError(const Outcome& outcome, const Options& options) {
  return PairError(outcome, options, &PoseErrors::rotation, 180 / std::numbers::pi);
}

double RmsRadius(const Poses& poses) {
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  for (const Pose& pose : poses) centre += pose.translation;
  centre /= static_cast<double>(poses.size());
  std::vector<double> distances;
  for (const Pose& pose : poses) distances.push_back((pose.translation - centre).norm());
  return RootMeanSquare(distances);
}

}  // namespace pgo
