#pragma once

#include <filesystem>
#include <vector>

#include "pgobench/harness/tables/table.h"

namespace pgo {

// Writes report.html and figures/*.svg in the run's folder. It solves nothing, and the size of
// what it writes has a bound, however many trials there are.
// Returns the paths, relative to the run's folder.
std::vector<std::filesystem::path> WriteReport(const Run& run, const std::vector<Table>& tables);

// Writes figures/map-TRIAL.svg and returns its path. Throws InputError if there is no such map.
std::filesystem::path WriteTrialMap(const Run& run, std::size_t trial);

}  // namespace pgo
