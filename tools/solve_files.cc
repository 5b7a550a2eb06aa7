#include "pgobench/tools/solve_files.h"

#include <set>

#include <fmt/format.h>

#include "pgobench/graph/cost.h"
#include "pgobench/graph/io/trajectory.h"
#include "pgobench/graph/io/write_graph.h"
#include "pgobench/solvers/marginals.h"
#include "pgobench/tools/graph_argument.h"

namespace pgo {
namespace {

TextSource SourceOfText(std::string text) {
  return [text = std::move(text)](const TextSink& sink) { sink(text); };
}

std::string LoopWeightsCsv(const PoseGraph& graph, const Solution& solution) {
  const std::vector<double> chi2 = EdgeChi2(graph, solution.cost, solution.poses);
  const bool has_evidence = !solution.evidence.empty();
  std::string csv =
      fmt::format("edge,from,to,rejected,weight,chi2{}\n", has_evidence ? ",evidence" : "");
  for (std::size_t k = 0; k < graph.edges.size(); ++k) {
    const Edge& edge = graph.edges[k];
    if (edge.trusted) continue;
    csv += fmt::format("{},{},{},{:d}", k, graph.ids[edge.from], graph.ids[edge.to],
                       solution.weights[k] < kRejectedBelow);
    AppendReals({{solution.weights[k], chi2[k]}}, &csv, ',');
    if (has_evidence) AppendReals({{solution.evidence[k]}}, &csv, ',');
    csv += '\n';
  }
  return csv;
}

Strings StepAxes(Group group) {
  if (group == Group::kSe2) return {"x", "y", "rz"};
  if (group == Group::kFourDof) return {"x", "y", "z", "rz"};
  if (group == Group::kSe3) return {"x", "y", "z", "rx", "ry", "rz"};
  return {"x", "y", "z", "rx", "ry", "rz", "s"};
}

std::string MarginalsCsv(const PoseGraph& graph, const Solution& solution) {
  // Rejected loops count as absent, which also spares their fill.
  std::vector<double> weights = solution.weights;
  for (double& weight : weights) weight = weight < kRejectedBelow ? 0 : weight;
  const std::vector<SmallMatrix> covariances =
      MarginalCovariances(graph, solution.cost, solution.poses, weights);
  const Strings axes = StepAxes(graph.group);
  std::string csv = "id";
  for (std::size_t row = 0; row < axes.size(); ++row) {
    for (std::size_t column = row; column < axes.size(); ++column)
      csv += "," + axes[row] + "_" + axes[column];
  }
  for (int pose = 0; pose < graph.size(); ++pose) {
    csv += fmt::format("\n{}", graph.ids[pose]);
    for (int row = 0; row < axes.size(); ++row) {
      for (int column = row; column < axes.size(); ++column)
        AppendReals({{covariances[pose](row, column)}}, &csv, ',');
    }
  }
  return csv + '\n';
}

}  // namespace

OptionSpecs SolveFileOptions() {
  return {
      {"out", Strings{},
       "Write the whole graph with the new poses (.g2o), or the trajectory (.tum, .kitti, or .csv "
       "for EuRoC)"},
      {"clean", "", "Write the graph with the new poses and without its rejected loops"},
      {"weights", "", "Write each loop's weight, chi2 and verdict, as CSV"},
      {"marginals", "", "Write each pose's marginal covariance, as CSV"},
      {"other_map", "",
       "Write the map that settles a conflict the other way, as --clean or a trajectory would be"},
      {"conflict", 1, "Which conflict --other-map is for", 1, 1e9},
      {"times", "",
       "A file with a time for each pose, in the order of the ids, for the trajectories"},
  };
}

std::vector<bool> KeptEdges(const Solution& solution) {
  std::vector<bool> keep(solution.weights.size());
  for (std::size_t k = 0; k < keep.size(); ++k) keep[k] = solution.weights[k] >= kRejectedBelow;
  return keep;
}

SolveFiles::SolveFiles(const Options& options) : options_(&options) {
  Strings inputs = options.List("GRAPH");
  if (options.Given("times")) inputs.push_back(options.String("times"));
  std::set<std::filesystem::path> taken;
  const auto claim = [&](const std::string& path, bool may_be_input) {
    CheckOutputPath(path, may_be_input ? Strings{} : inputs);
    if (!taken.insert(std::filesystem::absolute(path).lexically_normal()).second) {
      throw InputError(path + ": is named for two outputs");
    }
  };
  for (const std::string& path : options.List("out")) {
    // The whole graph keeps all that its file held, so it may take that file's place.
    claim(path, FormatOfExtension(path) == TrajectoryFormat::kGraph && inputs.size() == 1);
  }
  for (const char* option : {"clean", "weights", "marginals", "other_map"}) {
    if (options.Given(option)) claim(options.String(option), false);
  }
  if (options.Given("other_map")) FormatOfExtension(options.String("other_map"));
  if (options.Given("clean") &&
      FormatOfExtension(options.String("clean")) != TrajectoryFormat::kGraph) {
    throw InputError(options.String("clean") + ": --clean writes a graph; name it .g2o");
  }
}

void SolveFiles::Prepare(const PoseGraph& graph) {
  if (!options_->Given("times")) return;
  times_ = ReadTimes(options_->String("times"), graph.size());
  PrintNotices(times_.notices);
}

TextSource SolveFiles::MapText(const std::string& path, const LoadedGraph& loaded,
                               const Poses& poses, const std::vector<bool>& keep) const {
  const TrajectoryFormat format = FormatOfExtension(path);
  if (format == TrajectoryFormat::kGraph) {
    return [&loaded, &poses, keep](const TextSink& sink) {
      StreamRewrittenGraph(loaded, poses, keep, sink);
    };
  }
  if (loaded.graph.group == Group::kSim3) {
    PrintNotices(
        {path + ": a trajectory has no place for the poses' scales; a .g2o file keeps them"});
  }
  Trajectory trajectory = times_;
  trajectory.poses = poses;
  if (trajectory.times.empty()) trajectory.ids = loaded.graph.ids;
  return SourceOfText(FormatTrajectory(trajectory, format));
}

void SolveFiles::Write(const LoadedGraph& loaded, const Solution& solution) const {
  const Options& options = *options_;
  std::vector<std::pair<std::string, TextSource>> files;
  for (const std::string& path : options.List("out")) {
    files.emplace_back(path, MapText(path, loaded, solution.poses, {}));
  }
  if (const std::string& path = options.String("clean"); !path.empty()) {
    files.emplace_back(path, MapText(path, loaded, solution.poses, KeptEdges(solution)));
  }
  if (const std::string& path = options.String("weights"); !path.empty()) {
    files.emplace_back(path, SourceOfText(LoopWeightsCsv(loaded.graph, solution)));
  }
  if (const std::string& path = options.String("marginals"); !path.empty()) {
    files.emplace_back(path, SourceOfText(MarginalsCsv(loaded.graph, solution)));
  }
  if (const std::string& path = options.String("other_map"); !path.empty()) {
    if (options.Int("conflict") > solution.conflicts.size()) {
      PrintNotices({fmt::format("{}: not written, as the solver found {}", path,
                                Counted(solution.conflicts.size(), "conflict"))});
    } else {
      const Conflict& conflict = solution.conflicts[options.Int("conflict") - 1];
      std::vector<bool> keep = KeptEdges(solution);
      for (const int edge : conflict.kept) keep[edge] = false;
      for (const int edge : conflict.rejected) keep[edge] = true;
      files.emplace_back(path, MapText(path, loaded, conflict.other_map, keep));
    }
  }
  for (const auto& [path, text] : files) StreamFileAtomically(path, text);
}

}  // namespace pgo
