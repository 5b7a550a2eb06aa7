// What a graph loses when it is written under a name, which chooses g2o's format or Open3D's.
#pragma once

#include <string>

#include "pgobench/graph/io/read_graph.h"

namespace pgo {

// A notice for each thing that the format has no place for. Throws InputError if it cannot hold
// the graph at all.
Strings CheckGraphOutput(const PoseGraph& graph, const std::string& name);
// The same for a rewritten graph, which loses nothing if it is its own text.
Strings CheckGraphOutput(const LoadedGraph& loaded, const std::string& name);

// Whether the written graph would have all that its file had, and so may take that file's place.
bool RewritingKeepsAll(const LoadedGraph& loaded, const std::string& name);

}  // namespace pgo
