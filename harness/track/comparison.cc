#include "pgobench/harness/track/comparison.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "pgobench/harness/track/trimmed_mean.h"

namespace pgo {
namespace {

// The standard deviation of a log ratio of times where the data cannot show it: with one or two
// samples, or between machines. Only a change of a quarter or more then stands out.
constexpr double kAssumedNoise = 0.08;
// With fewer, a lucky streak could end the run with too narrow an interval.
constexpr int kFewestRounds = 8;
// Resident memory moves by whole pages and allocator arenas, and errors near zero by rounding.
constexpr double kMemoryTolerance = 0.1;
constexpr double kMemoryFloorMib = 2;
constexpr double kAccuracyFloor = 1e-6;

struct CasePair {
  std::string name;
  const MeasuredCase* base;
  const MeasuredCase* head;
};

std::set<std::string> SolversMeasured(const Measurements& measurements) {
  std::set<std::string> solvers;
  for (const auto& [name, measured] : measurements.cases) solvers.insert(name.solver);
  return solvers;
}

std::vector<CasePair> PairCases(const Measurements& base, const Measurements& head,
                                Comparison* comparison) {
  Strings& notes = comparison->notes;
  Strings& missing = comparison->missing;
  // Two versions of one method seldom go by one name.
  const std::set<std::string> solvers = SolversMeasured(base);
  const bool one_each = solvers.size() == 1 && SolversMeasured(head).size() == 1;
  std::vector<CasePair> pairs;
  std::map<CaseName, MeasuredCase const*> unpaired;
  for (const auto& [name, measured] : base.cases) unpaired[name] = &measured;
  for (const auto& [name, measured] : head.cases) {
    const auto partner =
        unpaired.extract({name.scenario, one_each ? *solvers.begin() : name.solver});
    if (partner) {
      pairs.push_back(
          {partner.key() == name ? name.Text() : name.scenario, partner.mapped(), &measured});
    } else {
      notes.push_back(fmt::format("Only HEAD has {}.", name.Text()));
    }
  }
  for (const auto& entry : unpaired)
    missing.push_back(fmt::format("Only BASE has {}.", entry.first.Text()));
  if (pairs.empty()) {
    throw InputError(fmt::format("BASE and HEAD have no case in common. {} {}",
                                 notes.empty() ? "HEAD has none." : notes.front(),
                                 missing.empty() ? "BASE has none." : missing.front()));
  }
  return pairs;
}

std::set<std::uint64_t> SeedsWith(const MeasuredCase& measured, const std::string& quantity) {
  std::set<std::uint64_t> seeds;
  if (!measured.quantities.contains(quantity)) return seeds;
  for (const auto& [round, samples] : measured.quantities.at(quantity)) {
    for (const auto& [seed, value] : samples) seeds.insert(seed);
  }
  return seeds;
}

// Every trial that was run has a value of "failures".
void ListMissingTrials(const CasePair& pair, const Measurements& base, Comparison* comparison) {
  const auto lacking = [](const std::set<std::uint64_t>& all, const std::set<std::uint64_t>& some) {
    return std::ranges::count_if(all, [&](std::uint64_t seed) { return !some.contains(seed); });
  };
  const std::set<std::uint64_t> before = SeedsWith(*pair.base, "failures");
  const std::set<std::uint64_t> after = SeedsWith(*pair.head, "failures");
  if (const int lost = lacking(before, after); lost > 0) {
    comparison->missing.push_back(
        fmt::format("HEAD lacks {} of BASE's {} trials of {}.", lost, before.size(), pair.name));
  }
  if (const int added = lacking(after, before); added > 0) {
    comparison->notes.push_back(
        fmt::format("BASE lacks {} of HEAD's {} trials of {}.", added, after.size(), pair.name));
  }
  for (const auto& [metric, better] : base.accuracy) {
    std::set<std::uint64_t> shared = SeedsWith(*pair.base, metric);
    std::erase_if(shared, [&](std::uint64_t seed) { return !after.contains(seed); });
    if (const int undefined = lacking(shared, SeedsWith(*pair.head, metric)); undefined > 0) {
      comparison->notes.push_back(fmt::format("HEAD has no {} in {} of {} trials of {}.", metric,
                                              undefined, shared.size(), pair.name));
    }
  }
}

void ListMissing(const Measurements& base, const Measurements& head,
                 const std::vector<CasePair>& pairs, Comparison* comparison) {
  for (const auto& [role, side] : {std::pair("BASE", &base), {"HEAD", &head}}) {
    if (side->not_run == 0) continue;
    comparison->missing.push_back(
        fmt::format("{} is unfinished: {} of its trials were not run.", role, side->not_run));
  }
  for (const auto& [metric, better] : base.accuracy) {
    if (!head.accuracy.contains(metric))
      comparison->missing.push_back(fmt::format("Only BASE measures {}.", metric));
  }
  if (!base.seeded) return;  // Repetitions of the same work need not be equally many.
  for (const CasePair& pair : pairs) ListMissingTrials(pair, base, comparison);
}

// Per round, one side's values of a quantity: if there are seeds, for those that the other has too.
std::vector<std::vector<double>> SharedValues(const MeasuredCase& side, const MeasuredCase& other,
                                              const std::string& quantity, bool seeded) {
  const auto mine = side.quantities.find(quantity);
  const auto theirs = other.quantities.find(quantity);
  if (mine == side.quantities.end() || theirs == other.quantities.end()) return {};
  std::vector<std::vector<double>> rounds;
  for (const auto& [round, samples] : mine->second) {
    if (!theirs->second.contains(round)) continue;
    std::vector<double> values;
    for (const auto& [seed, value] : samples) {
      if (!seeded || theirs->second.at(round).contains(seed)) values.push_back(value);
    }
    if (!values.empty()) rounds.push_back(std::move(values));
  }
  return rounds;
}

double MeanOfValues(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / values.size();
}

// A change counts when it passes the margin and no round of one side reaches any of the other's,
// so that a solver whose answers vary is not blamed for chance.
std::optional<ValueChange> CompareValues(const CasePair& pair, const std::string& name, bool seeded,
                                         Better better, double tolerance, double floor) {
  std::vector<double> base;
  std::vector<double> head;
  for (const auto& round : SharedValues(*pair.base, *pair.head, name, seeded)) {
    base.push_back(MeanOfValues(round));
  }
  for (const auto& round : SharedValues(*pair.head, *pair.base, name, seeded)) {
    head.push_back(MeanOfValues(round));
  }
  if (base.empty() || head.empty()) return std::nullopt;
  std::ranges::sort(base);
  std::ranges::sort(head);
  ValueChange change = {name, Quantile(base, 0.5), Quantile(head, 0.5)};
  const bool apart = head.front() > base.back() || head.back() < base.front();
  const bool large =
      std::abs(change.head - change.base) > std::max(floor, tolerance * std::abs(change.base));
  // A failure that comes now and then is a failure all the same.
  if (name == "failures" && base.back() == 0 && head.back() > 0) {
    return ValueChange{name, 0, MeanOfValues(head), ChangeVerdict::kWorse};
  }
  if (apart && large) {
    const bool rose = change.head > change.base;
    change.verdict =
        rose == (better == Better::kLower) ? ChangeVerdict::kWorse : ChangeVerdict::kBetter;
  }
  return change;
}

// Natural logarithms of times.
struct LogTimes {
  double base = kUndefined;
  TrimmedMean change;
  std::vector<double> change_by_block;
};

std::vector<double> LogsOfTimes(std::vector<double> seconds) {
  for (double& value : seconds) value = std::log(std::max(value, 1e-12));
  return seconds;
}

TrimmedMean MeanLogTime(const MeasuredCase& measured, const std::vector<double>& logs) {
  if (measured.repetitions < 2) return TrimmedMeanOf(logs);
  return {logs[0], measured.variation * measured.variation / measured.repetitions,
          measured.repetitions - 1.0};
}

// Other work on the machine only ever adds time, so a trial's best time in a few neighbouring
// rounds is steadier than any one. A long run is a noisy one, so blocks grow as it goes on: from
// one round each at first, to 20 blocks of 5 after 100 rounds.
int BlocksOfRounds(int rounds) {
  return std::max(1, rounds / std::max(1, static_cast<int>(std::sqrt(rounds / 4))));
}

// The case's times, with a block in the place of each round.
MeasuredCase BestTimesByBlock(const MeasuredCase& measured, int rounds) {
  MeasuredCase best = {.repetitions = measured.repetitions, .variation = measured.variation};
  if (!measured.quantities.contains("seconds")) return best;
  for (const auto& [round, samples] : measured.quantities.at("seconds")) {
    auto& block = best.quantities["seconds"][round * BlocksOfRounds(rounds) / std::max(1, rounds)];
    for (const auto& [seed, seconds] : samples) {
      double& least = block.emplace(seed, seconds).first->second;
      least = std::min(least, seconds);
    }
  }
  return best;
}

LogTimes CompareLogTimes(const CasePair& pair, bool seeded, int rounds) {
  const MeasuredCase best_base = BestTimesByBlock(*pair.base, rounds);
  const MeasuredCase best_head = BestTimesByBlock(*pair.head, rounds);
  const auto base = SharedValues(best_base, best_head, "seconds", seeded);
  const auto head = SharedValues(best_head, best_base, "seconds", seeded);
  LogTimes times;
  std::vector<double> levels;
  for (std::size_t block = 0; block < base.size(); ++block) {
    const std::vector<double> before = LogsOfTimes(base[block]);
    std::vector<double> after = LogsOfTimes(head[block]);
    TrimmedMean level = MeanLogTime(*pair.base, before);
    levels.push_back(level.value);
    if (seeded) {
      std::ranges::transform(after, before, after.begin(), std::minus());
      times.change = TrimmedMeanOf(after);
    } else {
      level.value = -level.value;
      times.change = SumOfMeans(std::array{MeanLogTime(*pair.head, after), level});
    }
    times.change_by_block.push_back(times.change.value);
  }
  // Samples of one process share its luck, so the blocks are the replicates if there are several.
  if (base.size() > 1) times.change = TrimmedMeanOf(times.change_by_block);
  times.base = TrimmedMeanOf(levels).value;
  return times;
}

LogTimes OverallLogTimes(const std::vector<LogTimes>& cases, int blocks) {
  std::vector<TrimmedMean> changes;
  std::vector<double> levels;
  bool every_block = blocks > 1;
  for (const LogTimes& times : cases) {
    if (times.change_by_block.empty()) continue;
    changes.push_back(times.change);
    levels.push_back(times.base);
    every_block = every_block && std::ssize(times.change_by_block) == blocks;
  }
  if (changes.empty()) return {};
  LogTimes overall = {MeanOfValues(levels), SumOfMeans(changes, 1.0 / changes.size())};
  if (!every_block) return overall;
  overall.change_by_block.resize(blocks);
  for (const LogTimes& times : cases) {
    for (std::size_t block = 0; block < times.change_by_block.size(); ++block) {
      overall.change_by_block[block] += times.change_by_block[block] / changes.size();
    }
  }
  overall.change = TrimmedMeanOf(overall.change_by_block);
  return overall;
}

bool LacksSamples(const LogTimes& times) {
  return !std::isnan(times.base) && times.change.freedom < 2;
}

TimeChange JudgeTime(const LogTimes& times, bool one_machine, double confidence, double threshold) {
  if (std::isnan(times.base)) return {};
  TrimmedMean change = times.change;
  if (LacksSamples(times) || !one_machine) {
    change = {change.value, change.variance + kAssumedNoise * kAssumedNoise, 1000};
  } else if (change.freedom < 4) {
    // Student's interval for three samples is so wide that they would show less than one does.
    // Unless they agree closely, assumed noise stands in for four more.
    const TrimmedMean helped = {change.value, change.variance + kAssumedNoise * kAssumedNoise / 4,
                                change.freedom + 4};
    if (IntervalOf(helped, confidence).high < IntervalOf(change, confidence).high) change = helped;
  }
  const Estimate log = IntervalOf(change, confidence);
  TimeChange time = {std::exp(times.base),
                     std::exp(times.base + log.value),
                     {std::exp(log.value), std::exp(log.low), std::exp(log.high)}};
  if (log.low > 0 && log.value > std::log1p(threshold)) time.verdict = ChangeVerdict::kWorse;
  if (log.high < 0 && log.value < -std::log1p(threshold)) time.verdict = ChangeVerdict::kBetter;
  // Looking after every round gives chance many tries, so ending on an alarm takes more certainty.
  time.decided = log.high < std::log1p(threshold) ||
                 IntervalOf(change, 1 - (1 - confidence) / 10).low > std::log1p(threshold);
  return time;
}

void ListRegressions(Comparison* comparison) {
  const TrackRule& rule = comparison->rule;
  const auto time = [&](const std::string& name, const TimeChange& change) {
    if (!rule.gate_cost || change.verdict != ChangeVerdict::kWorse) return;
    comparison->regressions.push_back({name, "time", FormatRatio(change.ratio)});
  };
  for (const CaseComparison& one : comparison->cases) {
    const auto value = [&](const std::optional<ValueChange>& change) {
      if (!change || change->verdict != ChangeVerdict::kWorse) return;
      comparison->regressions.push_back(
          {one.name, change->name, fmt::format("{:.5g} to {:.5g}", change->base, change->head)});
    };
    time(one.name, one.time);
    value(one.iterations);
    if (rule.gate_cost) value(one.memory);
    std::ranges::for_each(one.accuracy, value);
    comparison->undecided += !one.time.decided;
  }
  if (comparison->cases.size() > 1) time("all cases", comparison->overall);
}

}  // namespace

Comparison Compare(const Measurements& base, const Measurements& head, int rounds,
                   const TrackRule& rule) {
  Comparison comparison = {.rule = rule, .rounds = rounds};
  const std::vector<CasePair> pairs = PairCases(base, head, &comparison);
  ListMissing(base, head, pairs, &comparison);
  const bool one_machine = rounds > 0 || base.machines == head.machines;
  const bool seeded = base.seeded;
  // Bonferroni's share for each case, and for their mean.
  const double confidence = 1 - (1 - rule.confidence) / (pairs.size() + (pairs.size() > 1));
  std::vector<LogTimes> times;
  for (const CasePair& pair : pairs) {
    times.push_back(CompareLogTimes(pair, seeded, rounds));
    CaseComparison one = {
        pair.name, JudgeTime(times.back(), one_machine, confidence, rule.threshold),
        CompareValues(pair, "iterations", seeded, Better::kLower, rule.threshold, 0),
        CompareValues(pair, "memory", seeded, Better::kLower, kMemoryTolerance, kMemoryFloorMib)};
    for (const auto& [name, better] : head.accuracy) {
      const double tolerance = name == "failures" ? 0 : rule.tolerance;
      if (auto change = CompareValues(pair, name, seeded, better, tolerance, kAccuracyFloor)) {
        one.accuracy.push_back(*change);
      }
    }
    comparison.cases.push_back(std::move(one));
  }
  comparison.overall = JudgeTime(OverallLogTimes(times, BlocksOfRounds(rounds)), one_machine,
                                 confidence, rule.threshold);
  ListRegressions(&comparison);

  std::set<std::string> caveats = base.caveats;
  caveats.insert(head.caveats.begin(), head.caveats.end());
  if (!one_machine || std::ranges::any_of(times, LacksSamples)) {
    caveats.insert(fmt::format("{}, so intervals allow for {:g}% of noise that was not measured.",
                               one_machine ? "Some cases have too few samples"
                                           : "The two were timed on different machines",
                               100 * kAssumedNoise));
  }
  comparison.notes.insert(comparison.notes.begin(), caveats.begin(), caveats.end());
  return comparison;
}

bool LacksVerdict(const Comparison& comparison) {
  return comparison.regressions.empty() && !comparison.missing.empty() &&
         !comparison.rule.allow_missing;
}

bool IsSettled(const Comparison& comparison) {
  return comparison.rounds >= kFewestRounds &&
         (!comparison.rule.gate_cost || comparison.undecided == 0);
}

std::string FormatRatio(const Estimate& ratio) {
  return fmt::format("{:+.1f}% [{:+.1f}%, {:+.1f}%]", 100 * (ratio.value - 1),
                     100 * (ratio.low - 1), 100 * (ratio.high - 1));
}

}  // namespace pgo
