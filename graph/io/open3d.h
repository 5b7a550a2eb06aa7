// Writes Open3D's PoseGraph JSON. ReadGraph reads it.
#pragma once

#include <filesystem>
#include <string>

#include "pgobench/graph/io/write_graph.h"

namespace pgo {

// Whether a graph of this name should be written in Open3D's format rather than as g2o text.
bool NamesOpen3dFile(const std::filesystem::path& path);

// Throws InputError, which names the file, unless the format holds graphs of this group.
void RequireOpen3dGroup(Group group, std::string_view name);

// The nodes are the poses in the order of their ids, and the loops are the `uncertain` edges.
// `cost` is the one that the graph's matrices are meant for.
std::string FormatOpen3d(const PoseGraph& graph, const Poses& poses, Cost cost = Cost::kDecoupled);
// The same with only some edges, which keep the `confidence` that they were read with.
std::string RewriteOpen3d(const LoadedGraph& loaded, const Poses& poses, Cost cost,
                          const KeptFactors& keep);

}  // namespace pgo
