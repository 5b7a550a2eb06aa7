// pgobench inspect: what is in a graph, and what is wrong with it.
#include <algorithm>
#include <numbers>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "pgobench/graph/files.h"
#include "pgobench/harness/inspect/diagnosis.h"
#include "pgobench/harness/inspect/graph_census.h"
#include "pgobench/harness/inspect/terminal_map.h"
#include "pgobench/harness/registry.h"
#include "pgobench/tools/command.h"
#include "pgobench/tools/graph_argument.h"

namespace pgo {
namespace {

constexpr const char* kInspectingSolver = "consensus";
constexpr std::array<const char*, 3> kGradeNames = {"fine", "unknown", "fault"};

InspectVerdict JudgeFile(const ReadCounts& counts) {
  Strings faults;
  const auto add = [&](int count, std::string_view noun, std::string_view plural,
                       std::string_view option) {
    if (count > 0) faults.push_back(fmt::format("{} ({})", Counted(count, noun, plural), option));
  };
  add(counts.repaired, "indefinite matrix", "indefinite matrices", "--repair");
  add(counts.skipped_unknown, "unknown record", "", "--skip-unknown");
  add(counts.skipped_malformed, "malformed line", "", "--skip-malformed");
  add(counts.loose_pieces, "piece that is not connected", "pieces that are not connected",
      "--separate-pieces");
  if (faults.empty()) return {InspectVerdict::kFine, "It can be solved as it is."};
  return {InspectVerdict::kFault,
          fmt::format("It has {}. `pgobench solve` refuses it without those options.",
                      fmt::join(faults, ", "))};
}

// A name, and beside it a text wrapped to 100 columns.
void PrintFinding(std::string_view name, std::string_view text) {
  constexpr std::size_t kWidth = 86;
  for (; !text.empty(); name = "") {
    std::size_t end = text.size() <= kWidth ? text.size() : text.rfind(' ', kWidth);
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    fmt::print("{:<13} {}\n", name, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

struct Inspection {
  LoadedGraph loaded;
  GraphCensus census;
  Diagnosis diagnosis;
  std::size_t top = 0;  // How many entries of each list to show.

  template <class T>
  std::span<const T> Top(const std::vector<T>& list) const {
    return std::span(list).first(std::min(list.size(), top));
  }

  std::vector<std::pair<std::string, InspectVerdict>> Verdicts() const {
    return {{"file", JudgeFile(loaded.counts)},
            {"start", diagnosis.start},
            {"covariances", diagnosis.covariances},
            {"false_loops", diagnosis.false_loops}};
  }

  void PrintContents() const {
    const PoseGraph& graph = loaded.graph;
    PrintFinding("graph", DescribeGraph(graph));
    PrintFinding("poses",
                 fmt::format("ids {} to {}, {}, {}, {}", graph.ids.front(), graph.ids.back(),
                             Counted(census.vertices, "vertex", "vertices"),
                             Counted(census.robots, "robot"), Counted(census.pieces, "piece")));
    PrintFinding("edges",
                 fmt::format("{} reversed, {} repeated, {}", census.reversed_edges,
                             census.repeated_edges, Counted(census.self_loops, "self-loop")));
    PrintFinding("matrices",
                 fmt::format("{} indefinite, {} semidefinite, {} absent", loaded.counts.repaired,
                             census.semidefinite_edges, loaded.counts.assumed_identity));
    std::string gaps = Counted(census.odometry_gaps.size(), "gap");
    for (const int pose : Top(census.odometry_gaps)) {
      gaps += fmt::format("{} {}-{}", pose == census.odometry_gaps.front() ? ":" : ",",
                          graph.ids[pose], graph.ids[pose + 1]);
    }
    PrintFinding("odometry", gaps + (census.odometry_gaps.size() > top ? ", ..." : ""));
  }

  void PrintSuspects(std::string_view name, const std::vector<SuspectEdge>& edges) const {
    if (Top(edges).empty()) return;
    fmt::print("\n{:<13} {:>9} {:>9} {:>9}  edge\n", name, "chi2", "off by m", "degrees");
    for (const SuspectEdge& edge : Top(edges)) {
      fmt::print("{:<13} {:>9.3g} {:>9.3f} {:>9.2f}  {}\n", edge.rejected ? "  rejected" : "  kept",
                 edge.chi2, edge.translation, edge.rotation * 180 / std::numbers::pi,
                 DescribeEdge(loaded, edge.edge));
    }
  }

  void PrintFindings(const MapSketch& sketch) const {
    std::string costs;
    if (diagnosis.cost_of_vertices)
      costs = fmt::format("{:.6g} at the file's vertices, ", *diagnosis.cost_of_vertices);
    PrintFinding("cost", costs + fmt::format("{:.6g} at the best map ({})", diagnosis.cost,
                                             Name(diagnosis.map.cost)));
    if (diagnosis.noise_scale) {
      PrintFinding("chi2 per dof", fmt::format("{:.4g}, on {} of freedom",
                                               diagnosis.cost / diagnosis.degrees_of_freedom,
                                               Counted(diagnosis.degrees_of_freedom, "degree")));
      PrintFinding("noise scale", fmt::format("{:.3g} times the stated standard deviations",
                                              *diagnosis.noise_scale));
      for (const NoiseScale& part : diagnosis.noise_by_part)
        PrintFinding("", fmt::format("{:.3g} in {}", part.scale, part.part));
    }
    PrintSuspects("worst loops", diagnosis.loops);
    PrintSuspects("odometry", diagnosis.strained_odometry);
    fmt::print("\n{}\n", TerminalMap(sketch));
    for (auto [name, verdict] : Verdicts()) {
      std::ranges::replace(name, '_', ' ');
      PrintFinding(
          name, fmt::format(
                    "{}. {}",
                    verdict.grade == InspectVerdict::kFault ? "FAULT" : kGradeNames[verdict.grade],
                    verdict.text));
    }
    PrintFinding("conclusion", diagnosis.conclusion);
  }

  nlohmann::ordered_json SuspectsJson(const std::vector<SuspectEdge>& edges) const {
    nlohmann::ordered_json list = nlohmann::ordered_json::array();
    for (const SuspectEdge& edge : Top(edges)) {
      nlohmann::ordered_json entry = EdgeJson(loaded, edge.edge);
      entry["chi2"] = edge.chi2;
      entry["translation"] = edge.translation;
      entry["rotation_degrees"] = edge.rotation * 180 / std::numbers::pi;
      entry["rejected"] = edge.rejected;
      list.push_back(std::move(entry));
    }
    return list;
  }

  nlohmann::ordered_json Json() const {
    const double none = std::nan("");  // JSON writes it as null.
    nlohmann::ordered_json json = GraphJson(loaded);
    json["vertices"] = census.vertices;
    json["robots"] = census.robots;
    json["pieces"] = census.pieces;
    json["reversed_edges"] = census.reversed_edges;
    json["repeated_edges"] = census.repeated_edges;
    json["self_loops"] = census.self_loops;
    json["semidefinite_edges"] = census.semidefinite_edges;
    json["odometry_gaps"] = nlohmann::ordered_json::array();
    for (const int pose : census.odometry_gaps)
      json["odometry_gaps"].push_back({loaded.graph.ids[pose], loaded.graph.ids[pose + 1]});
    json["cost"] = Name(diagnosis.map.cost);
    json["cost_of_vertices"] = diagnosis.cost_of_vertices.value_or(none);
    json["cost_of_all_edges"] = diagnosis.cost_of_all_edges.value_or(none);
    json["cost_of_kept_edges"] = diagnosis.cost;
    json["degrees_of_freedom"] = diagnosis.degrees_of_freedom;
    json["chi2_per_dof"] = std::pow(diagnosis.noise_scale.value_or(none), 2);
    json["noise_scale"] = diagnosis.noise_scale.value_or(none);
    json["noise_by_part"] = nlohmann::ordered_json::object();
    for (const NoiseScale& part : diagnosis.noise_by_part)
      json["noise_by_part"][part.part] = part.scale;
    json["rejected_loops"] = std::ranges::count(diagnosis.loops, true, &SuspectEdge::rejected);
    json["suspect_loops"] = SuspectsJson(diagnosis.loops);
    json["strained_odometry"] = SuspectsJson(diagnosis.strained_odometry);
    for (const auto& [name, verdict] : Verdicts()) {
      json["verdicts"][name] = {{"grade", kGradeNames[verdict.grade]}, {"text", verdict.text}};
    }
    json["conclusion"] = diagnosis.conclusion;
    return json;
  }
};

int RunInspect(const Options& options, const Registry& registry) {
  const SolveRequest request{.solver = options.String("solver"),
                             .cost = ParseCost(options.String("cost")),
                             .threads = static_cast<int>(options.Int("threads"))};
  CheckRequest(request, registry);
  const Strings& names = options.List("GRAPH");
  if (options.Given("svg")) CheckOutputPath(options.String("svg"), names);

  Inspection inspection{.loaded = ReadGraphArgument(names, LenientReading(options), *request.cost),
                        .top = static_cast<std::size_t>(options.Int("top"))};
  const PoseGraph& graph = inspection.loaded.graph;
  PrintNotices(inspection.loaded.notices);
  inspection.census = CensusOf(graph);
  if (!options.Bool("json")) inspection.PrintContents();  // Worth having even if no solve succeeds.

  inspection.diagnosis = Diagnose(graph, request, registry);
  const Solution& map = inspection.diagnosis.map;
  const MapSketch sketch = SketchMap(graph, map.poses, {.weights = map.weights});
  if (options.Given("svg"))
    WriteFileAtomically(options.String("svg"),
                        MapSvg(sketch, fmt::format("{}", fmt::join(names, ", "))));
  if (options.Bool("json")) {
    PrintJsonObject(inspection.Json());
  } else {
    inspection.PrintFindings(sketch);
  }
  return kExitDone;
}

}  // namespace

void AddInspectCommand(Commands& commands) {
  const OptionSpecs own = {
      {"svg", "", "Also draw the map into this file"},
      {"top", 5, "How many suspect loops and odometry gaps to list", 0, 1e9},
      {"solver", kInspectingSolver, "The robust solver that judges the loops"},
      {.name = "cost",
       .default_value = "decoupled",
       .help = "The residual convention",
       .choices = {"decoupled", "log", "g2o"}},
      {"threads", 1, "Threads for the solvers", 1, 1024},
      {"json", false, "Print one JSON object"},
  };
  commands.Add({"inspect",
                "Say what is in a graph and what is wrong with it",
                own + GraphArgumentOptions(),
                {"GRAPH"},
                RunInspect});
}

}  // namespace pgo
