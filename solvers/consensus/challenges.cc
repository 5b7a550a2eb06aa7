#include "pgobench/solvers/consensus/challenges.h"

#include <algorithm>
#include <cmath>

#include "pgobench/solvers/consensus/verdicts.h"

namespace pgo::consensus {
namespace {

// The motion that takes a loop's higher pose from where the map has it to where the loop does.
Pose GapOf(const Edge& edge, const Poses& poses) {
  const Pose gap = poses[edge.from] * edge.measurement * Inverse(poses[edge.to]);
  return edge.from < edge.to ? gap : Inverse(gap);
}

// A slip, or one false loop that was kept, puts the same gap into all the true loops across it.
// Those far enough apart to be independent of each other then vouch for each other.
bool SharesGap(const Factors& factors, const Poses& poses, const Pose& gap, int loop, int other) {
  const Edge& edge = factors.graph().edges[other];
  const auto [low, high] = factors.EndsOf(other);
  const auto [own_low, own_high] = factors.EndsOf(loop);
  if (std::abs(low - own_low) + std::abs(high - own_high) <= kReach) return false;
  const Pose wanted = GapOf(edge, poses) * poses[high];
  const Pose left = Between(wanted, gap * poses[high]);
  return Angle(left.rotation) < kLargestNoise &&
         left.translation.norm() <
             kLargestNoise * (wanted.translation - poses[high].translation).norm();
}

}  // namespace

std::vector<Change> NextChallenge(const Objective& objective, const Checked& best,
                                  std::set<int>* tried) {
  const Factors& factors = objective.factors();
  const Explanation& explanation = best.explanation;
  const std::vector<bool> faults = FaultsOf(factors, explanation);
  std::vector<Change> changes;
  for (int k = 0; k < factors.edges(); ++k) {
    if (factors[k].IsOdometry() && faults[k] && tried->insert(k).second) {
      changes.push_back({k, 0});
    }
  }
  if (!changes.empty()) return changes;

  std::vector<Move> moves = ProposeMoves(factors, objective.sites(), best, -kUnbounded);
  std::erase_if(moves, [&](const Move& move) { return move.median < 0; });
  // A long run may be a whole mesh of loops, which has far more to gain than its offset shows.
  for (Move& move : moves) {
    const auto length = static_cast<double>(move.changes.size());
    move.gain = best.innovations.factors[move.median].IfWider(factors[move.median].rank) -
                move.if_false + move.labels + std::log(length) + length / kReach;
  }
  std::ranges::stable_sort(moves, std::greater(), &Move::gain);
  constexpr std::size_t kMostCompared = 256;
  moves.resize(std::min(moves.size(), kMostCompared));
  const Move* chosen = nullptr;
  double best_score = -kCloseCall;
  for (const Move& move : moves) {
    if (tried->contains(move.changes[0].factor)) continue;
    double score = move.gain;
    if (move.median < factors.edges()) {
      const Pose gap = GapOf(factors.graph().edges[move.median], explanation.poses);
      for (const Move& other : moves) {
        if (other.median >= factors.edges()) continue;
        if (SharesGap(factors, explanation.poses, gap, move.median, other.median))
          score -= std::log(kChance);
      }
    }
    if (score > best_score) std::tie(best_score, chosen) = std::pair(score, &move);
  }
  if (!chosen) return {};
  tried->insert(chosen->changes[0].factor);
  for (const Change& change : chosen->changes) changes.push_back({change.factor, 0});
  return changes;
}

std::vector<Scales> OtherBlames(const Checked& best) {
  const Scales& scales = best.explanation.scales;
  const PerPart<PartFit>& fits = best.innovations.parts;
  struct Kind {
    int first;
    int end;
    double widest = -kUnbounded;
    double redundancy = 0;
  };
  std::array<Kind, 3> kinds = {
      {{0, 2 * kFarLoop}, {2 * kFarLoop, 2 * kPrior}, {2 * kPrior, 2 * kDrift}}};
  for (Kind& kind : kinds) {
    for (int part = kind.first; part < kind.end; ++part) {
      kind.redundancy += fits[part].redundancy;
      if (fits[part].redundancy > 1) kind.widest = std::max(kind.widest, scales.parts[part]);
    }
  }
  std::ranges::sort(kinds, std::greater(), &Kind::widest);
  if (kinds[1].widest < std::log(kLevelRatio)) return {};
  std::vector<Scales> blames;
  for (const Kind& kind : kinds) {
    Scales blamed;
    for (int part = kind.first; part < kind.end; ++part) {
      blamed.parts[part] = std::min(2 * kinds[0].widest, fits[part].most);
    }
    if (kind.redundancy > 0) blames.push_back(blamed);
  }
  return blames;
}

}  // namespace pgo::consensus
