#include "pgobench/graph/io/open3d.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "pgobench/graph/cost.h"
#include "pgobench/graph/io/graph_output.h"
#include "pgobench/graph/io/testing.h"
#include "pgobench/graph/testing.h"

namespace pgo {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Eigen::Matrix4d Open3dMatrix(const json& list) {
  return Eigen::Matrix4d(list.get<std::vector<double>>().data());
}

// Open3D's objective, from the file's numbers alone: the linearized T⁻¹ X_target⁻¹ X_source,
// rotation first.
double Open3dObjective(const json& file) {
  double sum = 0;
  for (const json& edge : file["edges"]) {
    const auto pose = [&](const char* end) {
      return Open3dMatrix(file["nodes"][edge[end].get<int>()]["pose"]);
    };
    const Eigen::Matrix4d d =
        (pose("target_node_id") * Open3dMatrix(edge["transformation"])).inverse() *
        pose("source_node_id");
    const std::array e = {(d(2, 1) - d(1, 2)) / 2,
                          (d(0, 2) - d(2, 0)) / 2,
                          (d(1, 0) - d(0, 1)) / 2,
                          d(0, 3),
                          d(1, 3),
                          d(2, 3)};
    for (int k = 0; k < 36; ++k) sum += e[k / 6] * edge["information"][k].get<double>() * e[k % 6];
  }
  return sum;
}

TEST(Open3d, WritesAndReadsTheCostThatOpen3dMinimizes) {
  for (unsigned seed = 1; seed <= 5; ++seed) {
    const PoseGraph graph = test::RandomGraph({.noise = 1e-3, .seed = seed});
    for (const Cost cost : {Cost::kDecoupled, Cost::kG2o}) {
      const std::string text = FormatOpen3d(graph, graph.poses, cost);
      const double theirs = Open3dObjective(json::parse(text));
      EXPECT_NEAR(TotalCost(graph, cost, graph.poses), theirs, 1e-4 * theirs);
      const PoseGraph back = Parsed(text, "", cost).graph;
      EXPECT_NEAR(TotalCost(back, cost, back.poses), theirs, 1e-4 * theirs);
      EXPECT_EQ(Trusted(back), Trusted(graph));
    }
  }
}

json Open3dTriangle() {
  const PoseGraph graph = test::RandomGraph({.poses = 3, .loops = 1});
  json file = json::parse(FormatOpen3d(graph, graph.poses));
  file["edges"][0].update({{"uncertain", true}, {"confidence", 0.5}});
  file["edges"][2].update({{"uncertain", false}, {"source_node_id", 0}, {"target_node_id", 2}});
  return file;
}

TEST(Open3d, OnlyUncertainEdgesAreLoopsWhateverTheirIds) {
  const LoadedGraph loaded = Parsed(Open3dTriangle().dump());
  EXPECT_THAT(Trusted(loaded.graph), ElementsAre(false, true, true));
  for (const Edge& edge : loaded.graph.edges) EXPECT_EQ(edge.certain, edge.trusted);
  const json written = json::parse(
      RewriteOpen3d(loaded, loaded.graph.poses, Cost::kDecoupled, {.edges = {true, false, true}}));
  ASSERT_EQ(written["edges"].size(), 2);
  EXPECT_EQ(written["edges"][0]["confidence"], 0.5);
  EXPECT_EQ(written["edges"][1]["uncertain"], false);
  EXPECT_THAT(CheckGraphOutput(loaded, "a.json"), IsEmpty());
  EXPECT_THAT(CheckGraphOutput(loaded, "a.g2o"), ElementsAre(HasSubstr("cannot mark")));
  EXPECT_TRUE(RewritingKeepsAll(loaded, "a.JSON"));
  EXPECT_FALSE(RewritingKeepsAll(loaded, "a.g2o"));
}

TEST(Open3d, RefusesWhatItWouldMisread) {
  json file = Open3dTriangle();
  file["edges"][1]["source_node_id"] = 3;
  EXPECT_THAT(GraphRefusal(file.dump()), HasSubstr("edges[1].source_node_id: names node 3"));
  EXPECT_EQ(Parsed(file.dump(), "skip_malformed=true").graph.edges.size(), 2);
  file = Open3dTriangle();
  file["nodes"].push_back(file["nodes"][0]);
  EXPECT_THAT(GraphRefusal(file.dump()), HasSubstr("not connected"));
  file["nodes"][1]["pose"] = {1, 0, 0, 5, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
  EXPECT_THAT(GraphRefusal(file.dump()), HasSubstr("nodes[1].pose: the last row"));
  EXPECT_THROW(CheckGraphOutput(Parsed(PlanarEdge(0, 1)), "a.json"), InputError);
}

}  // namespace
}  // namespace pgo
