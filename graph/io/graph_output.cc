#include "pgobench/graph/io/graph_output.h"

#include <algorithm>

#include <fmt/format.h>

#include "pgobench/graph/io/open3d.h"
#include "pgobench/graph/io/records.h"

namespace pgo {
namespace {

Strings Open3dLosses(const PoseGraph& graph, const std::string& name) {
  RequireOpen3dGroup(graph.group, name);
  Strings notices;
  for (const auto& [count, noun] :
       {std::pair(graph.priors.size(), "prior"), {graph.fixed.size(), "fixed pose"}}) {
    if (count == 0) continue;
    notices.push_back(
        fmt::format("{}: Open3D's format has no place for {}", name, Counted(count, noun)));
  }
  if (!graph.ids.empty() && graph.ids.back() + 1 != graph.ids.size()) {
    notices.push_back(name +
                      ": Open3D numbers its nodes from 0, so they are in the order of the ids");
  }
  return notices;
}

Strings G2oLosses(const PoseGraph& graph, const std::string& name) {
  const std::vector<Edge>& edges = graph.edges;
  PoseGraph read_back = graph;
  MarkOdometry(&read_back);
  if (std::ranges::equal(edges, read_back.edges, {}, &Edge::trusted, &Edge::trusted)) return {};
  return {fmt::format(
      "{}: g2o text cannot mark which edges are trusted; read it with {}", name,
      std::ranges::none_of(edges, &Edge::trusted) ? "--odometry none" : "--trust and --doubt")};
}

}  // namespace

Strings CheckGraphOutput(const PoseGraph& graph, const std::string& name) {
  return NamesOpen3dFile(name) ? Open3dLosses(graph, name) : G2oLosses(graph, name);
}

Strings CheckGraphOutput(const LoadedGraph& loaded, const std::string& name) {
  const bool is_own_text = !NamesOpen3dFile(name) && loaded.source && loaded.source->keeps_text;
  return is_own_text ? Strings() : CheckGraphOutput(loaded.graph, name);
}

bool RewritingKeepsAll(const LoadedGraph& loaded, const std::string& name) {
  if (!loaded.source) return true;
  if (!NamesOpen3dFile(name)) return loaded.source->keeps_text;
  return loaded.counts.skipped_malformed == 0 &&
         std::ranges::all_of(loaded.source->records, [](const SourceRecord& record) {
           return record.type->dialect == Dialect::kOpen3d && record.index >= 0;
         });
}

}  // namespace pgo
