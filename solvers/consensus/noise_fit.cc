#include "pgobench/solvers/consensus/noise_fit.h"

#include <algorithm>
#include <cmath>

#include "pgobench/solvers/median.h"

namespace pgo::consensus {
namespace {

// With this many kept checks, the others add nothing but work.
constexpr std::size_t kEnoughKept = 60, kEnoughForTail = 15;
constexpr std::size_t kMostKept = 120, kMostOthers = 1500;
// The chance of being true that the fit gives a check. The low one keeps a mass of false loops,
// each of which fits a wide scale a little, from outvoting a few that fit a narrow one well.
constexpr std::array kKeptChances = {0.9, 0.999};
constexpr double kOtherOdds = 0.05;
// The density of unrelated matches is rough, so a check speaks for a scale only if it fits this
// many times better.
constexpr double kMargin = 20;
// How far, in e-folds, the scale may be expected to lie from the one that other checks suggest.
constexpr double kScaleDoubt = 1.5;
// Noise below this share of a false loop's variance is the rounding of a file's digits.
constexpr double kRounding = 1e-8;

struct WeighedCheck {
  const Exhibit* exhibit;
  double weight;  // The checks that it stands for.
};

// Takes even quantiles of the errors, but the largest few one by one, since they set the tail.
void SampleEvenly(const std::vector<const Exhibit*>& checks, std::size_t most,
                  std::vector<WeighedCheck>* sample) {
  std::vector<std::pair<float, int>> sorted;
  for (int k = 0; k < std::ssize(checks); ++k) {
    if (checks[k]->check.dof > 0) sorted.emplace_back(checks[k]->check.Chi2(), k);
  }
  std::ranges::sort(sorted);
  const std::size_t stride = 1 + sorted.size() / most;
  for (std::size_t end = sorted.size(), taken = 0; end > 0; ++taken) {
    const std::size_t count = std::min({end, stride, 1 + taken * taken / 32});
    end -= count;
    const Exhibit& exhibit = *checks[sorted[end + count / 2].second];
    const double support = exhibit.inner || exhibit.kept ? 1 : std::sqrt(exhibit.loops);
    sample->push_back({&exhibit, count * support});
  }
}

}  // namespace

std::optional<NoiseFit> FitNoise(const std::vector<const Exhibit*>& kept,
                                 const std::vector<const Exhibit*>& others,
                                 std::optional<Noise> expected) {
  std::vector<WeighedCheck> sample;
  SampleEvenly(kept, kMostKept, &sample);
  const bool settled = sample.size() >= kEnoughKept, shows_tail = sample.size() >= kEnoughForTail;
  if (!settled) SampleEvenly(others, kMostOthers, &sample);
  if (sample.empty()) return std::nullopt;

  std::vector<double> scales, spreads;
  for (const WeighedCheck& each : sample) {
    scales.push_back(each.exhibit->check.Chi2() / each.exhibit->check.dof);
    spreads.push_back(each.exhibit->check.spread[each.exhibit->check.dof - 1]);
  }
  const double spread = MedianInPlace(spreads), floor = kRounding * spread;
  const double middle = std::max(MedianInPlace(scales), floor);

  const Noise centre = expected.value_or(Noise{});
  NoiseFit best;
  double best_score = -HUGE_VAL;
  const auto consider = [&](Noise noise) {
    noise.scale = std::max(noise.scale, floor);
    const Densities densities(noise);
    const double log_scale = std::log(noise.scale);
    double prior = -0.5 * std::pow(std::log(noise.tail / centre.tail), 2);
    if (expected) prior -= 0.5 * std::pow(std::log(noise.scale / centre.scale) / kScaleDoubt, 2);
    std::array<double, kKeptChances.size()> of_kept{};
    double of_others = 0, evidence = 0;
    for (const auto& [exhibit, weight] : sample) {
      const Check& check = exhibit->check;
      const double unrelated = densities.IfUnrelated(check);
      const double ratio = std::exp(densities.IfTrue(check) - unrelated);
      const double believed = ratio * ratio / (ratio + kMargin) / kMargin;
      if (!exhibit->kept) {
        of_others += weight * std::log1p(kOtherOdds * believed);
        continue;
      }
      evidence += weight * std::log1p(ratio);
      for (std::size_t k = 0; k < of_kept.size(); ++k) {
        of_kept[k] += weight * (unrelated - check.dof / 2.0 * log_scale +
                                std::log(kKeptChances[k] * ratio + 1 - kKeptChances[k]));
      }
    }
    const double score = prior + of_others + std::ranges::max(of_kept);
    if (score <= best_score) return;
    best_score = score;
    best = {noise, noise.scale == floor, spread, evidence + of_others};
  };
  const auto at_scale = [&](double scale) { consider({scale, centre.tail}); };
  at_scale(middle);
  if (!settled) {
    const auto [least, most] = std::ranges::minmax(scales);
    for (double scale = middle / 8; scale > std::max(least, floor) / 8; scale /= 8) at_scale(scale);
    for (double scale = middle * 8; scale < most; scale *= 8) at_scale(scale);
    if (expected) at_scale(centre.scale);
  }
  const auto refine = [&](double factor) {
    const Noise around = best.noise;
    consider({around.scale * factor, around.tail});
    consider({around.scale / factor, around.tail});
  };
  if (!settled) refine(2.8);
  refine(1.7);
  const double scale = best.noise.scale;
  for (const double tail : {1.0, 2.0, 4.0, 10.0, 40.0}) {
    if (shows_tail) consider({scale, tail});
  }
  refine(1.25);
  return best;
}

}  // namespace pgo::consensus
