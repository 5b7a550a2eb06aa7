#include "pgobench/solvers/consensus/jury.h"

#include <algorithm>
#include <cmath>

#include "pgobench/graph/cost.h"
#include "pgobench/solvers/consensus/noise_fit.h"
#include "pgobench/solvers/consensus/spreads.h"

namespace pgo::consensus {
namespace {

// With few loops, a fitted scale that is down to kPlausible times below the file's does not
// overrule it. With hardly any, nothing does, but nothing has confirmed it either: hence the tail.
constexpr int kHardlyAnyLoops = 4;
constexpr double kPlausible = 30, kMostAboveFile = 2;
constexpr Noise kConfirmedFileNoise = {1, 1000}, kUnconfirmedFileNoise = {1, 3};
constexpr double kLocalFileTail = 10;
// In a graph with no noise at all, errors below this share of a false loop's variance still pass.
constexpr double kExactShare = 1e-3;
// More noise on long cycles lets one false loop in, whose error would then widen the noise further.
constexpr double kHeaviestDistantTail = 4, kMostDistantOverLocal = 8;
constexpr int kFewLocalChecks = 8;
constexpr double kFaintOdds = 0.1;
constexpr double kDecisiveEvidence = 1;  // Nats.

// Exhibits are of five kinds: inner ones, and clusters of 1, 2 to 3, 4 to 9, and more loops. These
// are their chances of being true before the graph has shown anything.
constexpr int kKinds = 5;
constexpr std::array<double, kKinds> kFirstChance = {0.9, 0.85, 0.85, 0.85, 0.85};
constexpr double kFirstLookAlikeShare = 0.5;
// What such a first guess weighs, in exhibits.
constexpr double kGuessWeight = 2;
// However clean the rest of the graph, a heavy tail must not excuse an error as large as an
// unrelated match's: the odds of one are at least this, over the square of the tail's freedom,
// which counts as 4 if it is less.
constexpr double kLeastUnrelatedOdds = 0.2;
// A distant cluster whose misfit is at most kPlainFit has its odds of being unrelated divided by
// its loops, of which up to kLongRun count.
constexpr int kLongRun = 20;
constexpr double kPlainFit = 4;

int KindOf(const Exhibit& exhibit) {
  if (exhibit.inner) return 0;
  return exhibit.loops == 1 ? 1 : exhibit.loops < 4 ? 2 : exhibit.loops < 10 ? 3 : 4;
}

// How much likelier a check is under each kind of falsehood than if it is true.
struct Ratios {
  double unrelated;
  double look_alike;
  double least_unrelated_odds;

  Ratios(const Check& check, const Densities& densities) {
    const double if_true = densities.IfTrue(check);
    least_unrelated_odds = kLeastUnrelatedOdds / std::pow(std::max(densities.noise().tail, 4.0), 2);
    unrelated = std::exp(std::min(densities.IfUnrelated(check) - if_true, 600.0));
    look_alike = std::exp(std::min(densities.IfLookAlike(check) - if_true, 600.0));
  }

  // The odds of each against truth.
  Ratios Given(double chance, double look_alike_share) const {
    Ratios odds = *this;
    odds.unrelated *=
        std::max((1 - chance) * (1 - look_alike_share) / chance, least_unrelated_odds);
    odds.look_alike *= (1 - chance) * look_alike_share / chance;
    return odds;
  }
};

Noises ChooseNoises(const std::vector<Exhibit>& exhibits, const Background& background,
                    bool* exact) {
  if (background.settled) return *background.settled;
  const auto fit = [&](auto is_wanted, std::optional<Noise> expected) {
    std::vector<const Exhibit*> kept, others;
    for (const Exhibit& exhibit : exhibits) {
      if (is_wanted(exhibit)) (exhibit.kept ? kept : others).push_back(&exhibit);
    }
    return FitNoise(kept, others, expected);
  };
  const auto is_telling = [](const Exhibit& each) {
    return each.inner || (each.IsLocal() && each.kept);
  };
  const bool apart = std::ranges::count_if(exhibits, is_telling) >= kFewLocalChecks;
  std::optional<Noise> suggested;
  if (!apart && background.scale) suggested = Noise{*background.scale};
  const std::optional<NoiseFit> first =
      fit([&](const Exhibit& each) { return !apart || is_telling(each); }, suggested);
  *exact = background.exact || (first && first->exact);
  if (background.loops <= kHardlyAnyLoops || !first ||
      (!background.scale && first->evidence < kDecisiveEvidence)) {
    return {kUnconfirmedFileNoise, kUnconfirmedFileNoise};
  }
  const Noise local = first->noise;
  // Lone loops show the scale only once they are kept.
  const bool few =
      background.loops < kFewLoops ||
      (!background.scale && std::ranges::count(exhibits, true, &Exhibit::kept) < kFewLoops);
  if (*exact) {
    // Exact loops show no noise, so the file's stands: a real closure among loops derived from the
    // odometry may have drifted any distance. But if long loops are exact too, nothing has drifted.
    const std::optional<NoiseFit> far =
        fit([](const Exhibit& each) { return !each.inner && !each.IsShort(); }, {});
    if (!far || !far->exact) return {{1, kLocalFileTail}, kConfirmedFileNoise};
    return {{std::min(1.0, kExactShare * first->spread)},
            {std::min(1.0, kExactShare * far->spread)}};
  }
  if (few && local.scale < kMostAboveFile && local.scale * kPlausible > 1) {
    return {{1, kLocalFileTail}, kConfirmedFileNoise};
  }
  if (!apart) return {local, local};
  // A long cycle adds up many errors, so its scale is nearer their mean than their median.
  const Noise expected = {local.scale * (1 + 4 / local.tail),
                          std::clamp(local.tail, kHeaviestDistantTail, 10.0)};
  const auto is_distant = [](const Exhibit& each) { return !each.IsLocal(); };
  Noise distant = fit(is_distant, expected).value_or(NoiseFit{expected}).noise;
  distant.tail = std::max(distant.tail, kHeaviestDistantTail);
  distant.scale = std::min(distant.scale, kMostDistantOverLocal * local.scale);
  return {local, distant};
}

}  // namespace

double Verdict::Misfit(const Exhibit& exhibit) const {
  return exhibit.check.Chi2() / std::max(exhibit.check.dof, 1) / noises.Of(exhibit).scale;
}

double LogOdds(const Check& check, const Densities& densities, double chance) {
  const Ratios odds = Ratios(check, densities).Given(chance, kFirstLookAlikeShare);
  return -std::log(odds.unrelated + odds.look_alike);
}

// Expectation-maximization of the chances. An exhibit's own chance comes from the others of its
// kind and span, leaning on its whole kind where those are few.
Verdict Judge(const std::vector<Exhibit>& exhibits, const Background& background) {
  Verdict verdict;
  verdict.noises = ChooseNoises(exhibits, background, &verdict.exact);
  const Densities local(verdict.noises.local), distant(verdict.noises.distant);
  std::vector<Ratios> ratios;
  ratios.reserve(exhibits.size());
  for (const Exhibit& exhibit : exhibits)
    ratios.emplace_back(exhibit.check, exhibit.IsLocal() ? local : distant);

  struct Tally {
    double all = 0, truths = 0, look_alikes = 0;
    void Add(const Tally& other) {
      all += other.all;
      truths += other.truths;
      look_alikes += other.look_alikes;
    }
  };
  struct Tallies {
    Tally whole;
    std::array<Tally, 2 * kKinds> by_kind;
    std::array<std::array<Tally, kSpanClasses>, kKinds> by_span;
  } tallies;
  std::vector<Tally> shares(exhibits.size());
  verdict.odds.resize(exhibits.size());
  for (int round = 0; round < 50; ++round) {
    Tallies next;
    for (std::size_t k = 0; k < exhibits.size(); ++k) {
      const int kind = KindOf(exhibits[k]), span = SpanClass(exhibits[k].span);
      const int pool = 2 * kind + (exhibits[k].IsShort() ? 0 : 1);
      Tally& own = shares[k];
      const auto chance_in = [&](const Tally& tally, double guess) {
        return (tally.truths - own.truths + kGuessWeight * guess) /
               (tally.all - own.all + kGuessWeight);
      };
      const double chance =
          std::clamp(chance_in(tallies.by_span[kind][span],
                               chance_in(tallies.by_kind[pool], kFirstChance[kind])),
                     1e-6, 1 - 1e-6);
      const Tally& whole = tallies.whole;
      const double look_alike_share =
          (whole.look_alikes - own.look_alikes + kGuessWeight * kFirstLookAlikeShare) /
          (whole.all - whole.truths - (own.all - own.truths) + kGuessWeight);
      const Ratios odds = ratios[k].Given(chance, look_alike_share);
      const double truth = 1 / (1 + odds.unrelated + odds.look_alike);
      // Unrelated places seldom keep matching for long.
      const int run = exhibits[k].IsLocal() || verdict.Misfit(exhibits[k]) > kPlainFit
                          ? 1
                          : std::min(exhibits[k].loops, kLongRun);
      verdict.odds[k] = odds.unrelated / run + odds.look_alike;
      own = {1, truth, odds.look_alike * truth};
      next.whole.Add(own);
      next.by_kind[pool].Add(own);
      next.by_span[kind][span].Add(own);
    }
    const double moved = std::abs(next.whole.truths - tallies.whole.truths);
    tallies = next;
    if (moved < 0.01 + 1e-3 * next.whole.truths) break;
  }
  for (double& odds : verdict.odds) odds = -std::log(odds);
  verdict.doubtful =
      std::ranges::count_if(ratios, [](const Ratios& each) { return each.unrelated > 1; });

  // A few loops that all fit within the noise have shown no sign that the front-end ever errs.
  const auto fits = [&](const Exhibit& each) {
    return each.check.Chi2() <= Chi2Quantile(0.999, each.check.dof) * verdict.noises.Of(each).scale;
  };
  if (background.loops < kFewLoops && std::ranges::all_of(exhibits, fits)) {
    for (double& odds : verdict.odds) odds = std::max(odds, kFaintOdds);
    verdict.doubtful = 0;
  }
  return verdict;
}

}  // namespace pgo::consensus
