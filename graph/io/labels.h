// Reads which factors of a graph are false. docs/formats.md describes the file.
#pragma once

#include <filesystem>

#include "pgobench/graph/io/read_graph.h"

namespace pgo {

// Replaces `is_false` and `prior_is_false`, and adds a notice for what the file left unsaid. Throws
// InputError with file, line and cause.
void ReadLabels(const std::filesystem::path& path, LoadedGraph* loaded);
void ParseLabels(const TextFile& file, LoadedGraph* loaded);

}  // namespace pgo
