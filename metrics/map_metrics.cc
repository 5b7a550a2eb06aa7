// How far a trial's map is from the truth, or from the outlier-free optimum.

#include <algorithm>

#include "pgobench/metrics/map_errors.h"
#include "pgobench/metrics/metric.h"
#include "pgobench/metrics/pieces.h"

namespace pgo {
namespace {

double IsSuccess(const Outcome& outcome, const Options& options) {
  Options to_optimum(MapErrorOptions());
  to_optimum.Set("against", "optimum");
  const double limit = std::max(options.Real("tolerance") * RmsRadius(outcome.optimum().poses),
                                options.Real("metres"));
  return PositionError(outcome, outcome.poses, to_optimum) <= limit;
}

// The poses in each piece of the answer, at the index of its lowest pose.
std::vector<int> SizesOfPieces(const Outcome& outcome) {
  std::vector<int> sizes(outcome.graph.size());
  for (const int piece : PiecesOfAnswer(outcome)) ++sizes[piece];
  return sizes;
}

}  // namespace

void AddMapMetrics(MetricRegistry& registry) {
  PartList<Metric>& metrics = registry.metrics;
  metrics.Add({"ate", "Absolute trajectory error, in metres", MapErrorOptions(),
               [](const Outcome& outcome, const Options& options) {
                 return PositionError(outcome, outcome.poses, options);
               }});
  metrics.Add({"ate_start", "The same, of the start", MapErrorOptions(),
               [](const Outcome& outcome, const Options& options) {
                 return PositionError(outcome, outcome.start, options);
               }});
  metrics.Add({"rpe", "Relative pose error in translation, in metres",
               MapErrorOptions() + PairOptions(), PairTranslationError});
  metrics.Add({"rpe_rotation", "Relative pose error in rotation, in degrees",
               MapErrorOptions() + PairOptions(), PairRotationError});
  metrics.Add({"success",
               "Whether the map is close to the best known outlier-free optimum",
               {{"tolerance", 0.005, "The ATE allowed, as a share of that map's RMS radius", 0},
                {"metres", 1e-9, "An ATE that is allowed however small the map", 0}},
               IsSuccess,
               Better::kHigher,
               MetricKind::kRate});
  metrics.Add({"piece_count",
               "The number of pieces that the kept factors hold together",
               {},
               [](const Outcome& outcome, const Options&) -> double {
                 return outcome.graph.size() - std::ranges::count(SizesOfPieces(outcome), 0);
               },
               Better::kNeither});
  metrics.Add({"largest_piece",
               "The share of the poses in the largest of those pieces",
               {},
               [](const Outcome& outcome, const Options&) {
                 return 1.0 * std::ranges::max(SizesOfPieces(outcome)) / outcome.graph.size();
               },
               Better::kHigher});
}

}  // namespace pgo
