#include "pgobench/metrics/clock_offset.h"

#include <algorithm>
#include <cmath>

#include "pgobench/metrics/association.h"
#include "pgobench/metrics/interpolation.h"
#include "pgobench/metrics/trajectory_error.h"

namespace pgo {
namespace {

constexpr int kClockSpans = 300;         // Of the shorter trajectory, in one comparison.
constexpr int kMostClockSpans = 100000;  // Of the longer.
constexpr int kFewestClockSpans = 8;
constexpr int kClockCandidates = 6;
// Files round their numbers, so mismatches below this cannot be told apart.
constexpr double kExactMismatch = 1e-5;

// The distance and the angle covered in a span of time; NaN in a dropout.
using Motion = Eigen::Array<double, 2, 1, Eigen::DontAlign>;

Motion MotionBetween(const std::optional<Pose>& from, const std::optional<Pose>& to) {
  if (!from || !to) return Motion::Constant(NAN);
  return {(to->translation - from->translation).norm(),
          Angle(from->rotation.conjugate() * to->rotation)};
}

// Sums for the correlation of two sequences of motions.
class MotionCorrelation {
 public:
  void Add(const Motion& a, const Motion& b) {
    if (std::isnan(a[0] + b[0])) return;
    ++count_;
    a_ += a;
    b_ += b;
    aa_ += a * a;
    bb_ += b * b;
    ab_ += a * b;
  }

  // The share of the variation that is not common, as a ratio of standard deviations: the geometric
  // mean over those of distance and angle that vary at all. 1 if neither does.
  double Mismatch(int fewest) const {
    if (count_ < std::max(fewest, kFewestClockSpans)) return kUnbounded;
    const Motion va = aa_ - a_ * a_ / count_;
    const Motion vb = bb_ - b_ * b_ / count_;
    const Motion common = (ab_ - a_ * b_ / count_).max(0);
    double product = 1;
    int varying = 0;
    for (int k = 0; k < 2; ++k) {
      if (va[k] <= 1e-6 * aa_[k] + 1e-20 || vb[k] <= 1e-6 * bb_[k] + 1e-20) continue;
      product *= std::max(1 - common[k] * common[k] / (va[k] * vb[k]), 0.0) + 1e-14;
      ++varying;
    }
    return varying == 0 ? 1 : std::pow(product, 0.5 / varying);
  }

 private:
  int count_ = 0;
  Motion a_ = Motion::Zero(), b_ = a_, aa_ = a_, bb_ = a_, ab_ = a_;
};

double DurationOf(const Trajectory& trajectory) {
  return trajectory.times.back() - trajectory.times.front();
}

// Here an offset is what takes the sparse trajectory's times to the dense one's.
class ClockSearch {
 public:
  ClockSearch(const Trajectory& sparse, const Trajectory& dense)
      : sparse_(sparse), dense_(dense), dense_at_(dense), period_(UsualPeriod(sparse.times)) {
    const auto [shorter, longer] = std::minmax({DurationOf(sparse), DurationOf(dense)});
    span_ = std::max({period_, shorter / kClockSpans, longer / kMostClockSpans});
    overlap_ = shorter / 2;
  }

  // The best local minima among the offsets that are whole spans.
  std::vector<double> Candidates() const {
    const std::vector<Motion> a = Profile(sparse_);
    const std::vector<Motion> b = Profile(dense_);
    const auto known = [](const std::vector<Motion>& motions) {
      return std::ranges::count_if(motions, [](const Motion& m) { return !std::isnan(m[0]); });
    };
    const int fewest = std::min(known(a), known(b)) / 2;
    const int size = a.size();
    std::vector<double> mismatches;
    for (int shift = -size; shift <= std::ssize(b); ++shift) {
      MotionCorrelation sums;
      for (int k = std::max(0, -shift); k < size && k + shift < b.size(); ++k)
        sums.Add(a[k], b[k + shift]);
      mismatches.push_back(sums.Mismatch(fewest));
    }
    std::vector<int> minima;
    for (int k = 1; k + 1 < mismatches.size(); ++k) {
      if (mismatches[k] < std::min(mismatches[k - 1], 1.0) && mismatches[k] <= mismatches[k + 1])
        minima.push_back(k);
    }
    std::ranges::stable_sort(minima, {}, [&](int k) { return mismatches[k]; });
    minima.resize(std::min<std::size_t>(minima.size(), kClockCandidates));
    std::vector<double> offsets;
    offsets.reserve(minima.size());
    for (const int k : minima)
      offsets.push_back(dense_.times.front() - sparse_.times.front() + (k - size) * span_);
    return offsets;
  }

  // Tries a step to each side, halving it from `step` down to `finest`.
  double Refined(double offset, double step, double finest) const {
    for (double best = Mismatch(offset); step > finest; step /= 2) {
      for (const double other : {offset - step, offset + step}) {
        if (const double mismatch = Mismatch(other); mismatch < best) {
          best = mismatch;
          offset = other;
        }
      }
    }
    return offset;
  }

  // Over spans that begin and end at the sparse trajectory's own poses.
  double Mismatch(double offset) const {
    const std::vector<double>& times = sparse_.times;
    const double start = std::max(times.front(), dense_.times.front() - offset);
    const double end = std::min(times.back(), dense_.times.back() - offset);
    if (end - start < overlap_ - 2 * span_) return kUnbounded;
    const std::size_t stride = std::max(1.0, std::min<double>(span_ / period_, times.size()));
    const std::size_t first = std::ranges::lower_bound(times, start) - times.begin();
    MotionCorrelation sums;
    for (std::size_t from = first / stride * stride, to = from + stride;
         to < times.size() && times[from] < end; from = to, to += stride) {
      sums.Add(MotionBetween(sparse_.poses[from], sparse_.poses[to]),
               MotionBetween(dense_at_.At(times[from] + offset), dense_at_.At(times[to] + offset)));
    }
    return sums.Mismatch(0);
  }

  double span() const { return span_; }
  double period() const { return period_; }

 private:
  std::vector<Motion> Profile(const Trajectory& trajectory) const {
    const Interpolator at(trajectory, 3 * span_);
    std::vector<Motion> motions(static_cast<int>(DurationOf(trajectory) / span_));
    for (int k = 0; k < motions.size(); ++k) {
      const double time = trajectory.times.front() + k * span_;
      motions[k] = MotionBetween(at.At(time), at.At(time + span_));
    }
    return motions;
  }

  const Trajectory& sparse_;
  const Trajectory& dense_;
  Interpolator dense_at_;
  double period_;       // Seconds, as are the next two.
  double span_ = 0;     // Over which a motion is measured.
  double overlap_ = 0;  // The least.
};

}  // namespace

std::optional<ClockOffset> FindClockOffset(const Trajectory& estimate,
                                           const Trajectory& reference) {
  if (DurationOf(estimate) == 0 || DurationOf(reference) == 0) return std::nullopt;
  const bool reference_leads = UsualPeriod(reference.times) > UsualPeriod(estimate.times);
  const ClockSearch search(reference_leads ? reference : estimate,
                           reference_leads ? estimate : reference);
  struct Candidate {
    double seconds, mismatch, ate;
  };
  std::vector<Candidate> found;
  for (const double rough : search.Candidates()) found.push_back({rough});
  if (found.empty()) return std::nullopt;
  // Returns the least mismatch.
  const auto refine = [&](double step, double finest) {
    for (Candidate& each : found) {
      each.seconds = search.Refined(each.seconds, step, finest);
      each.mismatch = search.Mismatch(each.seconds) + kExactMismatch;
    }
    return std::ranges::min(found, {}, &Candidate::mismatch).mismatch;
  };
  // Near enough to tell the hopeless from the rest, which alone get all their digits.
  const double near = refine(search.span() / 2, search.span() / 64);
  if (near > 0.5) return std::nullopt;
  std::erase_if(found, [&](const Candidate& each) { return each.mismatch > 1.5 * near + 0.05; });
  const double least = refine(search.span() / 32, 1e-7 * search.period());
  // Different stretches may be driven alike. Their shapes then decide, if they can.
  std::erase_if(found, [&](const Candidate& each) { return each.mismatch > 1.5 * least; });
  for (Candidate& each : found) {
    if (reference_leads) each.seconds = -each.seconds;
    if (found.size() == 1) break;
    const MatchedPoses matched = MatchByInterpolation(estimate, reference, each.seconds);
    each.ate = Ate(matched.estimate, matched.reference, Alignment::kSimilarity) + 1e-5;
  }
  const Candidate best = std::ranges::min(found, {}, &Candidate::ate);
  const bool has_rival = std::ranges::any_of(found, [&](const Candidate& each) {
    return each.ate < 2 * best.ate && std::abs(each.seconds - best.seconds) > search.span();
  });
  if (has_rival) return std::nullopt;
  return ClockOffset{best.seconds, (search.Mismatch(0) + kExactMismatch) / best.mismatch};
}

}  // namespace pgo
