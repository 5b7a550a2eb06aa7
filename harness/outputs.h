// The files that a run leaves for the user. This header is free of Eigen.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "pgobench/harness/tables/table.h"

namespace pgo {

// Writes a file, such as "figures/map.svg", below the run's folder. It replaces only what this
// experiment wrote and nobody has changed since. Otherwise it takes a nearby name and says so on
// standard error. Returns the path written, relative to the folder.
std::filesystem::path WriteOutput(const Run& run, const std::filesystem::path& name,
                                  std::string_view bytes);

// trials.csv, each table as Markdown, CSV and LaTeX, and the report. Returns what WriteOutput did.
std::vector<std::filesystem::path> WriteOutputs(const Run& run, const std::vector<Table>& tables);

// Removes what this experiment once wrote and nobody has changed since, except `current`: tables
// and figures that its config no longer makes.
void RemoveStaleOutputs(const Run& run, const std::vector<std::filesystem::path>& current);

// To standard output.
void PrintTables(const std::vector<Table>& tables);
// One object: the name, the count of each status, and the tables with their cells.
std::string FormatJson(const Run& run, const std::vector<Table>& tables);

}  // namespace pgo
