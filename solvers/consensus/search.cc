#include "pgobench/solvers/consensus/search.h"

#include <algorithm>
#include <cmath>

#include "pgobench/solvers/consensus/ascent.h"
#include "pgobench/solvers/consensus/challenges.h"
#include "pgobench/solvers/consensus/starts.h"
#include "pgobench/solvers/consensus/verdicts.h"

namespace pgo::consensus {
namespace {

class Searcher {
 public:
  explicit Searcher(Objective& objective) : objective_(objective), factors_(objective.factors()) {}

  Finding Search(const Poses& whole) {
    const Explanation alone = OdometryAlone(objective_);
    const bool has_bridges = CountKept(factors_.loops(), alone.levels) > 0;
    if (!whole.empty() && !IsCrumpled(factors_, whole)) FromWhole(whole, alone);
    if (best().explanation.levels.empty() ||
        (objective_.IsCheap() && (has_bridges || HasGivenWay(best())))) {
      FromOdometry(alone);
    }
    first_steps_ = objective_.steps();
    if (factors_.features().challenges) {
      ChallengeInflation();
      ChallengePriors();
      for (const Scales& scales : OtherBlames(best())) ChallengeScales(scales);
      const int losses =
          std::clamp(kChallengeWork / (1 + factors_.size() * Dof(factors_.graph().group)),
                     kFewestChallenges, kMostChallenges);
      std::set<int> tried;
      for (int lost = 0; lost < losses && MayGoOn();) {
        const std::vector<Change> changes = NextChallenge(objective_, best(), &tried);
        if (changes.empty()) break;
        lost = Challenge(changes) ? 0 : lost + 1;
      }
    }
    // A site that barely earns its place is a close call too.
    for (const Move& move : WeakestSites(best())) {
      if (Offer(Force(best(), move.changes)) > 0) break;
    }
    return std::move(found_);
  }

 private:
  // On a large graph, the challenges get the steps of a few fits, and more if the starts took long.
  bool MayGoOn() const {
    return objective_.IsCheap() ||
           objective_.steps() < (1 + kBatchShare) * first_steps_ + 3 * kPatientSteps;
  }

  Checked& best() { return found_.best; }
  double Lead(const Checked& other) { return objective_.LogOdds(other, best()); }

  // Returns by how much it beat the best so far.
  double Offer(Checked other) {
    if (best().explanation.levels.empty()) {
      best() = std::move(other);
      return kUnbounded;
    }
    const double lead = Lead(other);
    if (lead > 0) std::swap(other, best());
    if (std::abs(lead) < kCloseCall) found_.rivals.push_back(std::move(other));
    return lead;
  }

  void FromWhole(const Poses& whole, Explanation alone) {
    Checked all = objective_.Examine({std::vector<Level>(factors_.size()), {}, whole});
    Climb(objective_, {Ascent::kScalesOnly}, &all);
    if (objective_.LogOdds(all, objective_.Examine(std::move(alone))) < -kDecisiveGain) return;
    Climb(objective_, {}, &all);
    Offer(std::move(all));
  }

  // Whether the odometry has slipped, or is much noisier than expected. It may then have given way
  // to false loops.
  bool HasGivenWay(const Checked& state) const {
    const Explanation& explanation = state.explanation;
    const std::vector<bool> faults = FaultsOf(factors_, explanation);
    int false_loops = 0;
    for (int k = 0; k < factors_.edges(); ++k) {
      if (!faults[k]) continue;
      if (factors_[k].IsOdometry()) return true;
      ++false_loops;
    }
    if (false_loops > kChance * std::ssize(factors_.loops()) || !state.innovations.biases.empty())
      return true;
    const Scales& scales = explanation.scales;
    for (int part = 0; part < PartOf(kDrift, false); ++part) {
      if (scales.parts[part] - std::min(scales.CentreOf(part), 0.0) > std::log(VarianceAt(2)))
        return true;
    }
    return false;
  }

  // Where the first loops to come in decide the map, a stricter scale may choose better ones.
  void FromOdometry(const Explanation& alone) {
    const double scale = LikeliestScale(objective_, alone);
    GrowAt(scale, alone);
    const auto is_kept = [&](const Site& site) {
      return CountKept(site, best().explanation.levels) > 0;
    };
    if (objective_.IsCheap() &&
        (std::ranges::count_if(objective_.sites(), is_kept) < kReach || HasGivenWay(best()))) {
      GrowAt(scale - std::log(VarianceAt(2)), alone);
    }
  }

  void GrowAt(double scale, Explanation alone) {
    alone.scales = Scales::Uniform(scale);
    for (const bool rotation : {false, true})
      alone.scales.parts[PartOf(kDrift, rotation)] = std::min(scale, 0.0);
    Checked grown = objective_.Examine(std::move(alone));
    Climb(objective_, {}, &grown);
    if (Offer(std::move(grown)) > 0 && factors_.features().challenges) ChallengeLevels();
  }

  // Loops that came in under too small a scale took higher levels instead, and then keep it small.
  void ChallengeLevels() {
    Explanation other = best().explanation;
    int raised = 0;
    for (const int loop : factors_.loops()) {
      if (other.levels[loop] <= 0) continue;
      other.levels[loop] = 0;
      ++raised;
    }
    if (raised <= kSmall * CountKept(factors_.loops(), other.levels)) return;
    Checked rival = objective_.Examine(std::move(other));
    Climb(objective_, {Ascent::kScalesFirst}, &rival);
    Offer(std::move(rival));
  }

  // Odometry that drifts more than its short cycles say may be making room for a false loop. With
  // that room gone, each of the sites that then stand out is dropped in turn.
  void ChallengeInflation() {
    Explanation other = best().explanation;
    double excess = 0;
    for (const int part :
         {PartOf(kBareOdometry, true), PartOf(kDrift, false), PartOf(kDrift, true)}) {
      const double centre = other.scales.CentreOf(part);
      excess = std::max(excess, other.scales.parts[part] - centre);
      other.scales.parts[part] = std::min(other.scales.parts[part], centre);
    }
    if (excess < std::log(kLevelRatio)) return;
    const Checked strained = objective_.Examine(std::move(other));
    for (const Move& move : WeakestSites(strained)) {
      Checked rival = Force(strained, move.changes);
      Climb(objective_, {Ascent::kScalesFirst, move.changes, -Lead(rival) - kCloseCall}, &rival);
      Offer(std::move(rival));
    }
  }

  // If most priors seem false, their covariances may instead be far too tight.
  void ChallengePriors() {
    Explanation other = best().explanation;
    const std::span priors = std::span(other.levels).subspan(factors_.edges());
    if (2 * std::ranges::count_if(priors, IsGross) <= std::ssize(priors)) return;
    std::ranges::fill(priors, 0);
    for (const bool rotation : {false, true})
      other.scales.parts[PartOf(kPrior, rotation)] -= std::log(kRounding);
    Checked rival = objective_.Examine(std::move(other));
    Climb(objective_, {Ascent::kScalesFirst}, &rival);
    Offer(std::move(rival));
  }

  void ChallengeScales(const Scales& scales) {
    Explanation other = best().explanation;
    other.scales = scales;
    Checked rival = objective_.Examine(std::move(other));
    Climb(objective_, {Ascent::kScalesOnly}, &rival);
    if (Lead(rival) > 0) Climb(objective_, {}, &rival);
    Offer(std::move(rival));
  }

  Checked Force(const Checked& state, std::span<const Change> changes) {
    Explanation forced = state.explanation;
    for (const auto& [factor, level] : changes) forced.levels[factor] = level;
    return objective_.Examine(std::move(forced), false);
  }

  // Forces the changes, and lets either the scales or other factors give way. Each is tried only if
  // one step promises most of what was lost: in a densely tied map none does. Returns whether it
  // won clearly.
  bool Challenge(std::span<const Change> changes) {
    const Checked strained = Force(best(), changes);
    const double lost = -Lead(strained) - kDecisiveGain;
    const bool is_slip = factors_[changes[0].factor].IsOdometry();
    double by_moves = 0;
    for (const Move& move : ProposeMoves(factors_, objective_.sites(), strained, kLeastGain)) {
      if (std::ranges::count(move.changes, changes[0].factor, &Change::factor) == 0 || is_slip) {
        by_moves = std::max(by_moves, move.gain);
      }
    }
    const double by_scales = Rescale(strained.explanation.scales, strained.innovations.parts).gain;
    bool won = false;
    const auto climb = [&](Ascent::Order order, std::span<const Change> pinned, bool may_slip) {
      Checked rival = strained;
      Climb(objective_, {order, pinned, -Lead(rival) - kCloseCall, may_slip}, &rival);
      if (Lead(rival) > 0) Climb(objective_, {}, &rival);
      won |= Offer(std::move(rival)) > kCloseCall;
    };
    if (by_scales > std::max((1 - kBatchShare) * lost, kCloseCall / 2))
      climb(Ascent::kScalesFirst, changes, !is_slip);
    if (by_moves > lost / 3) {
      climb(Ascent::kByGain, changes, !is_slip);
      if (is_slip) climb(Ascent::kByGain, {}, true);  // They may come back at a better place.
    }
    return won;
  }

  // The likeliest moves that drop all that is left of a site, and leave the map in one piece.
  std::vector<Move> WeakestSites(const Checked& state) const {
    std::vector<Move> weakest;
    for (Move& move : ProposeMoves(factors_, objective_.sites(), state, -kCloseCall)) {
      if (!move.loosens || !move.places || weakest.size() == kFewestChallenges) continue;
      std::vector<Level> levels = state.explanation.levels;
      for (Change& change : move.changes) levels[change.factor] = change.level = kFalse;
      const std::array<int, 1> first = {move.changes[0].factor};
      objective_.Connect(first, &levels);
      if (levels[first[0]] == kFalse) weakest.push_back(std::move(move));
    }
    return weakest;
  }

  Objective& objective_;
  const Factors& factors_;
  Finding found_;
  int first_steps_ = 0;
};

}  // namespace

Finding Search(Objective& objective, const Poses& whole) {
  return Searcher(objective).Search(whole);
}

}  // namespace pgo::consensus
