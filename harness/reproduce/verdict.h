// Holds a run against the published values. This header is free of Eigen.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pgobench/harness/reproduce/study.h"
#include "pgobench/harness/tables/table.h"

namespace pgo {

enum class CellVerdict { kOk, kDiffers, kMiss, kPartial, kGuide, kNotRun };
inline constexpr CellVerdict kVerdicts[] = {CellVerdict::kOk,    CellVerdict::kDiffers,
                                            CellVerdict::kMiss,  CellVerdict::kPartial,
                                            CellVerdict::kGuide, CellVerdict::kNotRun};
// "ok", "differs", "MISS", "partial", "guide" or "not run".
std::string_view Name(CellVerdict verdict);

struct CellFinding {
  PublishedCheck check;
  CellVerdict verdict = CellVerdict::kNotRun;
  double ours = kUndefined;
  std::string ours_text;
  std::string rule;    // Such as "±0.002" or ">= 12.5".
  bool holds = false;  // Whether our figure meets it, on however few trials.
  int trials = 0;
  int protocol_trials = 0;  // What the cell has in the full protocol.
  std::string note;         // Why it differs, has no answer or was not run.
};

struct Reproduction {
  struct Part {
    std::string title;
    std::vector<CellFinding> findings;
  };

  std::string name;
  std::string title;
  std::string form;
  std::vector<Part> tables;

  int Count(CellVerdict verdict) const;
};

// The one cell of a check's figure. It has no trials if the run has none such.
Cell CellOfFigure(const Run& run, const TableSpec& figure);

// `run` is of the study's experiment.
Reproduction Judge(const Study& study, const Run& run);

}  // namespace pgo
