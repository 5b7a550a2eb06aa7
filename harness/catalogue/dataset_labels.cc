#include "pgobench/harness/catalogue/dataset_labels.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

#include "pgobench/harness/catalogue/ground_truth.h"

namespace pgo {
namespace {

using PairOfIds = std::pair<PoseId, PoseId>;
using PairInformation = Eigen::Matrix<double, 6, 6>;

// The odometry is told by its ids, so that the labels do not depend on which edges a user trusts.
std::vector<bool> FalseUnlessListed(const TextFile& true_loops, const PoseGraph& graph) {
  std::set<PairOfIds> listed;
  for (LineReader line(true_loops); line.Next();)
    listed.insert(std::minmax({line.Id(0), line.Id(1)}));
  std::vector<bool> is_false;
  for (const Edge& edge : graph.edges) {
    const PairOfIds ids = std::minmax({graph.ids[edge.from], graph.ids[edge.to]});
    is_false.push_back(ids.second != ids.first + 1 && !listed.contains(ids));
  }
  return is_false;
}

// Redwood's gt.info: "i j N", and then the rows of a matrix.
std::map<PairOfIds, PairInformation> ReadPairInformation(const TextFile& file) {
  std::map<PairOfIds, PairInformation> matrices;
  for (LineReader line(file); line.Next();) {
    PairInformation& matrix = matrices[{line.Id(0), line.Id(1)}];
    for (int row = 0; row < matrix.rows(); ++row) {
      if (!line.Next() || line.size() != matrix.cols()) line.Fail("a row of 6 numbers is missing");
      for (int column = 0; column < matrix.cols(); ++column)
        matrix(row, column) = line.Real(column);
    }
  }
  return matrices;
}

// The benchmark's own test (Choi, Zhou and Koltun 2015): the two fragments overlap, and the
// registration leaves their corresponding points within 0.2 m RMS.
std::vector<bool> FalseUnlessRegistered(const PoseGraph& true_pairs, const TextFile& information,
                                        const PoseGraph& graph) {
  constexpr double kLargestRmsMetres = 0.2;
  const std::map<PairOfIds, PairInformation> matrices = ReadPairInformation(information);
  std::map<PairOfIds, Pose> motions;
  for (const Edge& pair : true_pairs.edges) {
    motions[{true_pairs.ids[pair.from], true_pairs.ids[pair.to]}] = pair.measurement;
  }
  const auto is_correct = [&](const Edge& edge) {
    const PairOfIds ids(graph.ids[edge.from], graph.ids[edge.to]);
    if (!motions.contains(ids) || !matrices.contains(ids)) return false;
    const Pose error = Between(motions.at(ids), edge.measurement);
    Eigen::Matrix<double, 6, 1> e;
    e << error.translation, (error.rotation.w() < 0 ? -1 : 1) * error.rotation.vec();
    const PairInformation& matrix = matrices.at(ids);  // Its first entry counts the points.
    return e.dot(matrix * e) <= matrix(0, 0) * kLargestRmsMetres * kLargestRmsMetres;
  };
  std::vector<bool> is_false;
  for (const Edge& edge : graph.edges) is_false.push_back(!is_correct(edge));
  return is_false;
}

}  // namespace

std::vector<bool> ReadDatasetLabels(std::string_view format, std::vector<TextFile> files,
                                    const PoseGraph& graph) {
  if (format == "true-loops") return FalseUnlessListed(files.at(0), graph);
  if (format == "registration-error") {
    return FalseUnlessRegistered(ReadTruePairs(std::move(files.at(0))), files.at(1), graph);
  }
  throw InputError(fmt::format("unknown format of labels '{}'", format));
}

}  // namespace pgo
