#include "pgobench/metrics/trajectory_error.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace pgo {
namespace {

void AddError(const Pose& estimate, const Pose& reference, PoseErrors* errors) {
  errors->translation.push_back((estimate.translation - reference.translation).norm());
  errors->rotation.push_back(Angle(reference.rotation.conjugate() * estimate.rotation));
}

double StepLength(const Poses& path, int to) {
  return (path[to].translation - path[to - 1].translation).norm();
}

std::vector<double> PathLengths(const Poses& path) {
  std::vector<double> lengths(path.size());
  for (int k = 1; k < path.size(); ++k) lengths[k] = lengths[k - 1] + StepLength(path, k);
  return lengths;
}

double MeanOver(double sum, std::size_t count) {
  return count == 0 ? std::numeric_limits<double>::quiet_NaN() : sum / count;
}

double MeanSquare(std::span<const double> values) {
  return MeanOver(std::inner_product(values.begin(), values.end(), values.begin(), 0.0),
                  values.size());
}

// From each pose to the first later one whose path length is nearest, if within a tenth.
PosePairs AllPairsByDistance(const Poses& path, double metres) {
  const std::vector<double> lengths = PathLengths(path);
  PosePairs pairs;
  for (int from = 0; from + 1 < path.size(); ++from) {
    const auto miss = [&](double length) { return std::abs(length - lengths[from] - metres); };
    const auto first = lengths.begin() + from + 1;
    auto to = std::lower_bound(first, lengths.end(), lengths[from] + metres);
    if (to == lengths.end() || (to != first && miss(to[-1]) <= miss(*to))) {
      to = std::lower_bound(first, to, to[-1]);
    }
    if (miss(*to) <= 0.1 * metres) pairs.emplace_back(from, to - lengths.begin());
  }
  return pairs;
}

}  // namespace

double RootMeanSquare(std::span<const double> errors) { return std::sqrt(MeanSquare(errors)); }

ErrorSummary SummarizeErrors(std::vector<double> errors) {
  const int count = errors.size();
  const double mean = MeanOver(std::accumulate(errors.begin(), errors.end(), 0.0), count);
  if (std::isnan(mean)) return {count, mean, mean, mean, mean, mean, mean};
  std::ranges::sort(errors);
  ErrorSummary summary{.count = count,
                       .rmse = RootMeanSquare(errors),
                       .mean = mean,
                       .median = std::midpoint(errors[(count - 1) / 2], errors[count / 2]),
                       .min = errors.front(),
                       .max = errors.back()};
  for (double& error : errors) error -= mean;
  summary.std = RootMeanSquare(errors);
  return summary;
}

PoseErrors AbsoluteErrors(const Poses& estimate, const Poses& reference) {
  PoseErrors errors;
  for (std::size_t k = 0; k < estimate.size(); ++k) AddError(estimate[k], reference[k], &errors);
  return errors;
}

double Ate(const Poses& estimate, const Poses& reference, Alignment alignment) {
  const Pose transform = AlignmentTransform(estimate, reference, alignment);
  double sum = 0;
  for (std::size_t k = 0; k < estimate.size(); ++k) {
    sum += (transform * estimate[k].translation - reference[k].translation).squaredNorm();
  }
  return std::sqrt(MeanOver(sum, estimate.size()));
}

PosePairs PairsByFrames(int poses, int delta, bool all_pairs) {
  if (delta < 1) throw std::invalid_argument("pairs must be at least one frame apart");
  PosePairs pairs;
  for (int from = 0; from < poses - delta; from += all_pairs ? 1 : delta) {
    pairs.emplace_back(from, from + delta);
  }
  return pairs;
}

PosePairs PairsByDistance(const Poses& path, double metres, bool all_pairs) {
  if (all_pairs) return AllPairsByDistance(path, metres);
  PosePairs pairs;
  int mark = 0;
  double travelled = 0;
  for (int k = 1; k < path.size(); ++k) {
    travelled += StepLength(path, k);
    if (travelled < metres) continue;
    pairs.emplace_back(mark, k);
    mark = k;
    travelled = 0;
  }
  return pairs;
}

Pose RigidStep(const Pose& from, const Pose& to) {
  return Between({from.rotation, from.translation}, {to.rotation, to.translation});
}

PoseErrors RelativeErrors(const Poses& estimate, const Poses& reference, const PosePairs& pairs) {
  PoseErrors errors;
  for (const auto& [from, to] : pairs) {
    AddError(RigidStep(estimate[from], estimate[to]), RigidStep(reference[from], reference[to]),
             &errors);
  }
  return errors;
}

KittiDrift KittiDriftOf(const Poses& estimate, const Poses& reference) {
  const std::vector<double> lengths = PathLengths(reference);
  PosePairs segments;
  std::vector<double> nominal;
  for (int from = 0; from < reference.size(); from += 10) {
    for (int metres = 100; metres <= 800; metres += 100) {
      const auto to = std::ranges::upper_bound(lengths, lengths[from] + metres);
      if (to == lengths.end()) break;
      segments.emplace_back(from, to - lengths.begin());
      nominal.push_back(metres);
    }
  }
  const PoseErrors errors = RelativeErrors(estimate, reference, segments);
  const auto per_metre = [&](const std::vector<double>& values) {
    double sum = 0;
    for (std::size_t k = 0; k < values.size(); ++k) sum += values[k] / nominal[k];
    return MeanOver(sum, values.size());
  };
  return {static_cast<int>(segments.size()), per_metre(errors.translation),
          per_metre(errors.rotation)};
}

KuemmerleError KuemmerleErrorOf(const PoseErrors& relative) {
  return {MeanSquare(relative.translation), MeanSquare(relative.rotation)};
}

}  // namespace pgo
