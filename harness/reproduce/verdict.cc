#include "pgobench/harness/reproduce/verdict.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/format.h>

namespace pgo {
namespace {

// Empty if every trial of the cell had its turn. A part of a pool would be another figure.
std::string WhyNotRun(const Run& run, const Cell& cell) {
  if (cell.trials.empty()) return "This form of the study has no such trials.";
  for (const std::uint32_t trial : cell.trials) {
    if (WasRun(run.status(trial))) continue;
    return run.status(trial) == TrialStatus::kUnavailable
               ? fmt::format("The dataset is unavailable: see `pgobench datasets fetch {}`.",
                             run.experiment.TrialAt(trial).scenario.dataset)
               : "Some trials are missing.";
  }
  return "";
}

std::string FirstFailure(const Run& run, const Cell& cell) {
  for (const std::uint32_t trial : cell.trials) {
    if (!HasAnswer(run.status(trial))) {
      return fmt::format("A trial has no answer ({}): {}", Name(run.status(trial)),
                         run.reason(trial));
    }
  }
  return "";
}

std::string FigureText(const PublishedCheck& check, double value) {
  if (!std::isfinite(value)) return std::isnan(value) ? "-" : "failed";
  return check.number ? check.number->FormatAlike(value) : fmt::format("{:.4g}", value);
}

// Decimal fractions are inexact, and must not fail a figure that lies just on the limit.
bool IsWithin(double value, double centre, double tolerance) {
  return std::abs(value - centre) <= tolerance * (1 + 1e-9);
}

// Whether our figure meets the check's rule, which this also puts into words. A NaN meets none.
bool MeetsRule(const Run& run, const Cell& cell, CellFinding* finding) {
  const PublishedCheck& check = finding->check;
  const Estimate& ours = cell.estimate;
  if (check.tolerance) {
    finding->rule = check.tolerance_text;
    return IsWithin(ours.value, check.number->value, *check.tolerance);
  }
  if (check.within_interval) {
    finding->rule =
        fmt::format("[{}, {}]", FigureText(check, ours.low), FigureText(check, ours.high));
    const double rounding = check.number->last_digit / 2;
    const bool exact = check.number->decimals == 0;  // "100%" is no rounded 99.5%.
    return ours.low <= check.number->value + (exact ? 1e-12 : rounding) &&
           ours.high >= check.number->value - (exact ? 1e-12 : rounding);
  }
  bool holds = true;
  for (const bool lower : {true, false}) {
    const std::optional<Bound>& bound = lower ? check.at_least : check.at_most;
    if (!bound) continue;
    double limit = bound->factor;
    if (bound->figure) {
      const Cell other = CellOfFigure(run, *bound->figure);
      if (finding->note.empty()) finding->note = WhyNotRun(run, other);
      limit *= other.estimate.value;
    }
    finding->rule += fmt::format("{}{} {}", finding->rule.empty() ? "" : ", ",
                                 lower ? ">=" : "<=", FigureText(check, limit));
    // Two failures are in no order.
    holds = holds && (lower ? ours.value - limit >= 0 : ours.value - limit <= 0);
  }
  return holds;
}

// The protocol's trials in a figure's cell. The metric plays no part in choosing them.
std::vector<std::uint32_t> ProtocolTrials(const Run& protocol, TableSpec figure) {
  figure.values = {{.metric = "seconds", .statistic = "count"}};
  return CellOfFigure(protocol, figure).trials;
}

// Whether the run has every trial that the protocol has for this figure, at its full size.
bool HasWholeCell(const Run& run, const Run& protocol, const TableSpec& figure) {
  std::set<Strings> present;
  for (const std::uint32_t trial : CellOfFigure(run, figure).trials)
    present.insert(ReplayCommand(run.experiment.TrialAt(trial)));
  return std::ranges::all_of(ProtocolTrials(protocol, figure), [&](std::uint32_t trial) {
    return present.contains(ReplayCommand(protocol.experiment.TrialAt(trial)));
  });
}

bool HasWholeClaim(const Run& run, const Run& protocol, const PublishedCheck& check) {
  const auto whole = [&](const std::optional<Bound>& bound) {
    return !bound || !bound->figure || HasWholeCell(run, protocol, *bound->figure);
  };
  return HasWholeCell(run, protocol, check.ours) && whole(check.at_least) && whole(check.at_most);
}

// An explanation excuses the value that it was written for, and no other.
void JudgeDifference(const Run& run, const Cell& cell, CellFinding* finding) {
  const PublishedCheck& check = finding->check;
  finding->verdict = CellVerdict::kMiss;
  finding->note = FirstFailure(run, cell);
  if (check.pinned && IsWithin(finding->ours, check.pinned->value, check.pinned_tolerance)) {
    finding->verdict = CellVerdict::kDiffers;
    finding->note = check.explanation;
  } else if (finding->note.empty() && check.pinned) {
    finding->note = fmt::format("The known difference is for a value of {:.5g} ± {:.2g}.",
                                check.pinned->value, check.pinned_tolerance);
  } else if (finding->note.empty() && !check.explanation.empty()) {
    finding->note = "An explanation holds only for a value that is pinned as \"ours\".";
  }
}

CellFinding JudgeCheck(const PublishedCheck& check, const Run& run, const Run& protocol) {
  const Cell cell = CellOfFigure(run, check.ours);
  CellFinding finding{.check = check, .ours_text = "-", .note = WhyNotRun(run, cell)};
  finding.protocol_trials = ProtocolTrials(protocol, check.ours).size();
  finding.holds = MeetsRule(run, cell, &finding);
  if (!finding.note.empty()) {
    finding.rule = check.tolerance_text;
    return finding;
  }
  finding.ours = cell.estimate.value;
  finding.ours_text = FigureText(check, finding.ours);
  if (cell.failed > 0 && std::isfinite(finding.ours)) {
    finding.ours_text += fmt::format(" ({} failed)", cell.failed);
  }
  finding.trials = cell.ran;
  if (check.guide) {
    finding.verdict = CellVerdict::kGuide;
    finding.note = check.explanation;
  } else if (!HasWholeClaim(run, protocol, check)) {
    finding.verdict = CellVerdict::kPartial;
    finding.note = finding.holds
                       ? "The rule holds on these trials, but the claim is about others too."
                       : "The rule fails on these trials, but the claim is about others too.";
    if (!finding.holds && !check.explanation.empty()) finding.note += " " + check.explanation;
  } else if (finding.holds) {
    finding.verdict = CellVerdict::kOk;
  } else {
    JudgeDifference(run, cell, &finding);
  }
  return finding;
}

}  // namespace

Cell CellOfFigure(const Run& run, const TableSpec& figure) {
  if (figure.values.empty()) return {};
  const Table table = ComputeTable(run, figure);
  return table.cells.empty() ? Cell() : table.cells.front();
}

std::string_view Name(CellVerdict verdict) {
  constexpr std::array<std::string_view, 6> kNames = {"ok",      "differs", "MISS",
                                                      "partial", "guide",   "not run"};
  return kNames[static_cast<int>(verdict)];
}

int Reproduction::Count(CellVerdict verdict) const {
  int count = 0;
  for (const Part& table : tables) {
    count += std::ranges::count(table.findings, verdict, &CellFinding::verdict);
  }
  return count;
}

Reproduction Judge(const Study& study, const Run& run) {
  Reproduction reproduction{study.name, study.title, study.form};
  const Run protocol(study.protocol);
  for (const StudyTable& table : study.tables) {
    Reproduction::Part& part = reproduction.tables.emplace_back(Reproduction::Part{table.title});
    for (const PublishedCheck& check : table.checks) {
      part.findings.push_back(JudgeCheck(check, run, protocol));
    }
  }
  return reproduction;
}

}  // namespace pgo
