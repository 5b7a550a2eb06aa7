// How far a trial's map is from the truth, or from the outlier-free optimum.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "pgobench/metrics/association.h"
#include "pgobench/metrics/metric.h"
#include "pgobench/metrics/outcome.h"
#include "pgobench/metrics/trajectory_error.h"

namespace pgo {
namespace {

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
           .choices = {"rmse", "mean", "median", "max", "mean_square"}}};
}

OptionSpecs PairOptions() {
  return {{.name = "pairs",
           .default_value = "frames",
           .help = "Poses `delta` apart, end to end, or those that a true edge joins",
           .choices = {"frames", "edges"}},
          {"delta", 1, "Frames between the poses of a pair", 1, 1e9}};
}

// A monocular map has no scale of its own.
Alignment NaturalAlignment(Group group) {
  return group == Group::kSim3 ? Alignment::kSimilarity : Alignment::kRigid;
}

const Reference& ChosenReference(const Outcome& outcome, const Options& options) {
  return options.String("against") == "optimum" ? outcome.optimum() : outcome.reference();
}

Poses OntoReference(const Outcome& outcome, const Poses& poses, const Options& options) {
  const Reference& reference = ChosenReference(outcome, options);
  const std::string& align = options.String("align");
  return Aligned(SelectPoses(poses, reference.indices), reference.poses,
                 align == "auto" ? NaturalAlignment(outcome.graph.group) : ParseAlignment(align));
}

double ChosenSummary(std::vector<double> errors, const Options& options) {
  const std::string& name = options.String("statistic");
  if (name == "rmse") return RootMeanSquare(errors);
  if (name == "mean_square") return std::pow(RootMeanSquare(errors), 2);
  const ErrorSummary summary = SummarizeErrors(std::move(errors));
  return name == "mean" ? summary.mean : name == "median" ? summary.median : summary.max;
}

double PositionError(const Outcome& outcome, const Poses& poses, const Options& options) {
  if (poses.empty()) return kUndefined;
  const Poses& reference = ChosenReference(outcome, options).poses;
  return ChosenSummary(
      AbsoluteErrors(OntoReference(outcome, poses, options), reference).translation, options);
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

PoseErrors PairErrors(const Outcome& outcome, const Options& options) {
  const Reference& reference = ChosenReference(outcome, options);
  const PosePairs pairs = options.String("pairs") == "edges"
                              ? PairsOfTrueEdges(outcome, reference)
                              : PairsByFrames(reference.poses.size(), options.Int("delta"));
  return RelativeErrors(OntoReference(outcome, outcome.poses, options), reference.poses, pairs);
}

double RmsRadius(const Poses& poses) {
  Eigen::Vector3d centre = Eigen::Vector3d::Zero();
  for (const Pose& pose : poses) centre += pose.translation;
  centre /= static_cast<double>(poses.size());
  std::vector<double> distances;
  for (const Pose& pose : poses) distances.push_back((pose.translation - centre).norm());
  return RootMeanSquare(distances);
}

double IsSuccess(const Outcome& outcome, const Options& options) {
  const Poses& optimum = outcome.optimum().poses;
  const double limit =
      std::max(options.Real("tolerance") * RmsRadius(optimum), options.Real("metres"));
  return Ate(outcome.poses, optimum, NaturalAlignment(outcome.graph.group)) <= limit;
}

// Undefined where the oracle is the reference itself, as when a graph without truth only gains
// loops.
double OverOracle(const Outcome& outcome, const Options& options) {
  constexpr double kRounding = 1e-9;  // As a share of the map's radius.
  const double oracle = PositionError(outcome, outcome.optimum().poses, options);
  if (oracle <= kRounding * RmsRadius(ChosenReference(outcome, options).poses)) return kUndefined;
  return PositionError(outcome, outcome.poses, options) / oracle;
}

double IsNearOracle(const Outcome& outcome, const Options& options) {
  const double ratio = OverOracle(outcome, options);
  return std::isnan(ratio) ? kUndefined : ratio <= options.Real("factor");
}

}  // namespace

void AddMapMetrics(MetricRegistry& registry) {
  registry.metrics.Add({"ate", "Absolute trajectory error, in metres", MapErrorOptions(),
                        [](const Outcome& outcome, const Options& options) {
                          return PositionError(outcome, outcome.poses, options);
                        }});
  registry.metrics.Add({"ate_start", "The same, of the start", MapErrorOptions(),
                        [](const Outcome& outcome, const Options& options) {
                          return PositionError(outcome, outcome.start, options);
                        }});
  registry.metrics.Add({"ate_oracle", "The same, of least squares without the false factors",
                        MapErrorOptions(), [](const Outcome& outcome, const Options& options) {
                          return PositionError(outcome, outcome.optimum().poses, options);
                        }});
  registry.metrics.Add(
      {"over_oracle", "The ATE as a multiple of the oracle's", MapErrorOptions(), OverOracle});
  registry.metrics.Add(
      {"near_oracle", "Whether the ATE is within a factor of the oracle's",
       MapErrorOptions() + OptionSpecs{{"factor", 1.5, "The multiple allowed", kPositive}},
       IsNearOracle, Better::kHigher, MetricKind::kRate});
  registry.metrics.Add({"rpe", "Relative pose error in translation, in metres",
                        MapErrorOptions() + PairOptions(),
                        [](const Outcome& outcome, const Options& options) {
                          return ChosenSummary(PairErrors(outcome, options).translation, options);
                        }});
  registry.metrics.Add({"rpe_rotation", "Relative pose error in rotation, in degrees",
                        MapErrorOptions() + PairOptions(),
                        [](const Outcome& outcome, const Options& options) {
                          std::vector<double> angles = PairErrors(outcome, options).rotation;
                          for (double& angle : angles) angle *= 180 / std::numbers::pi;
                          return ChosenSummary(std::move(angles), options);
                        }});
  registry.metrics.Add(
      {"success",
       "Whether the map is close to the best known outlier-free optimum",
       {{"tolerance", 0.005, "The ATE allowed, as a share of that map's RMS radius", 0},
        {"metres", 1e-9, "An ATE that is allowed however small the map", 0}},
       IsSuccess,
       Better::kHigher,
       MetricKind::kRate});
}

}  // namespace pgo
