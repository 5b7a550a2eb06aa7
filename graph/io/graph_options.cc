// The read options that apply to a graph in memory: its group, and which edges are trusted.
#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "pgobench/graph/io/read_graph.h"

namespace pgo {
namespace {

void MarkByRule(const std::string& rule, PoseGraph* graph) {
  MarkOdometry(graph);
  for (Edge& edge : graph->edges) edge.certain = false;
  if (rule == "neighbours") return;
  for (Edge& edge : graph->edges) {
    const bool forward = edge.trusted && graph->ids[edge.to] == graph->ids[edge.from] + 1;
    const bool backward = edge.trusted && graph->ids[edge.from] == graph->ids[edge.to] + 1;
    edge.trusted =
        rule == "all" || (rule != "none" && forward) || (rule == "consecutive" && backward);
    edge.certain = rule == "all";
  }
}

void MarkPairs(const Options& options, std::string_view option, bool trusted, PoseGraph* graph) {
  using IdPair = std::pair<PoseId, PoseId>;
  std::map<IdPair, bool> found;
  for (const std::string_view text : options.List(option)) {
    const std::size_t dash = text.find('-');
    const auto first = ToId(text.substr(0, dash));
    const auto second = dash == std::string_view::npos ? std::nullopt : ToId(text.substr(dash + 1));
    if (!first || !second) {
      throw InputError(
          fmt::format("{}: {} is not a pair of ids such as 12-40", option, Quoted(text)));
    }
    found[std::minmax(*first, *second)] = false;
  }
  if (found.empty()) return;
  for (Edge& edge : graph->edges) {
    const auto entry = found.find(IdPair(std::minmax(graph->ids[edge.from], graph->ids[edge.to])));
    if (entry == found.end()) continue;
    edge.trusted = edge.certain = trusted;
    entry->second = true;
  }
  for (const auto& [ids, seen] : found) {
    if (!seen)
      throw InputError(fmt::format("{}: no edge joins {} and {}", option, ids.first, ids.second));
  }
}

// Cuts the scale axis off, or adds one with this information.
Information Resized(const Information& information, int dim, double scale_information) {
  SmallMatrix matrix = SmallMatrix::Zero(dim, dim);
  matrix(dim - 1, dim - 1) = scale_information;
  matrix.topLeftCorner(6, 6) = information.Matrix().topLeftCorner(6, 6);
  return Information::FromMatrix(matrix);
}

void ChangeGroup(Group group, double scale_sigma, PoseGraph* graph, Strings* notices) {
  if (group == graph->group) return;
  if (SpaceDim(group) != SpaceDim(graph->group)) {
    throw InputError(
        fmt::format("an {} graph cannot be solved as {}: one is planar and the other is not",
                    Name(graph->group), Name(group)));
  }
  const auto missing = std::find(graph->has_vertex.begin(), graph->has_vertex.end(), false);
  if (group == Group::kFourDof && missing != graph->has_vertex.end()) {
    throw InputError(
        fmt::format("group 4dof takes roll and pitch from the vertices, but pose {} has none",
                    graph->ids[missing - graph->has_vertex.begin()]));
  }
  const int dim = ResidualDim(group);
  if (dim != ResidualDim(graph->group)) {
    for (Pose& pose : graph->poses) pose.scale = 1;
    for (Edge& edge : graph->edges) {
      edge.measurement.scale = 1;
      edge.information = Resized(edge.information, dim, 1 / (scale_sigma * scale_sigma));
    }
    for (Prior& prior : graph->priors) {
      prior.measurement.scale = 1;
      prior.information = Resized(prior.information, dim, 0);
    }
    notices->push_back(group == Group::kSim3
                           ? fmt::format("the edges measure no scale, so each is taken as 1 with a "
                                         "standard deviation of {} (--scale-sigma)",
                                         scale_sigma)
                           : "every scale is held at 1, and the measured scales are not used");
  }
  graph->group = group;
}

}  // namespace

Strings ApplyGraphOptions(const Options& options, PoseGraph* graph) {
  Strings notices;
  if (const std::string& group = options.String("group"); group != "auto") {
    ChangeGroup(ParseGroup(group), options.Real("scale_sigma"), graph, &notices);
  }
  if (options.Given("odometry")) MarkByRule(options.String("odometry"), graph);
  MarkPairs(options, "trust", true, graph);
  MarkPairs(options, "doubt", false, graph);
  if (options.Bool("drop_priors") && !graph->priors.empty()) {
    notices.push_back("left out " + Counted(graph->priors.size(), "prior"));
    graph->priors.clear();
  }
  return notices;
}

}  // namespace pgo
