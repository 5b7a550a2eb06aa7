#include <algorithm>
#include <sstream>

#include <gmock/gmock.h>

#include "pgobench/graph/cost.h"
#include "pgobench/graph/io/read_graph.h"
#include "pgobench/graph/io/trajectory.h"
#include "pgobench/graph/testing.h"
#include "pgobench/tools/testing.h"

namespace pgo {
namespace {

class GenerateCommand : public testing::Test {
 protected:
  void SetUp() override { setenv("PGOBENCH_OFFLINE", "1", 1); }

  test::CommandResult Generate(Strings words, const std::string& out = "graph.g2o") const {
    words.insert(words.begin(), "generate");
    words.insert(words.end(), {"--out", folder_ / out});
    return test::RunPgobench(words);
  }

  test::ScratchFolder folder_;
};

TEST_F(GenerateCommand, GraphTruthAndLabelsFitTogether) {
  for (const char* scene : {"manhattan:poses=200", "sphere:poses=200", "monocular:poses=200"}) {
    const auto result = Generate({scene, "--outliers", "aliased:count=30", "--truth",
                                  folder_ / "truth.g2o", "--labels", folder_ / "labels.csv"});
    ASSERT_EQ(result.status, 0) << result.err;
    const PoseGraph graph = ReadGraph({folder_ / "graph.g2o"}).graph;
    const std::vector<double> chi2 =
        EdgeChi2(graph, Cost::kDecoupled, ReadTrajectory(folder_ / "truth.g2o").poses);
    std::string expected = "edge,from,to,label\n";
    for (std::size_t k = 0; k < chi2.size(); ++k) {
      const Edge& edge = graph.edges[k];
      std::ostringstream line;
      line << k << ',' << edge.from << ',' << edge.to << ','
           << (edge.trusted    ? "odometry"
               : chi2[k] > 100 ? "outlier"
                               : "inlier")
           << '\n';
      expected += line.str();
    }
    EXPECT_EQ(folder_.Read("labels.csv"), expected) << scene;
    EXPECT_THAT(result.err, testing::HasSubstr(", 30 false"));
  }
}

TEST_F(GenerateCommand, TheSeedAloneDecidesTheFile) {
  for (const auto& [seed, out] : {std::pair{"4", "a"}, {"4", "b"}, {"5", "c"}}) {
    ASSERT_EQ(Generate({"garage:wrong_loops=3", "--seed", seed}, out).status, 0);
  }
  EXPECT_EQ(folder_.Read("a"), folder_.Read("b"));
  EXPECT_NE(folder_.Read("a"), folder_.Read("c"));
}

TEST_F(GenerateCommand, SpoilsAFileWithOddIdsAndNoTruth) {
  std::string chain;
  for (int id = 100; id < 400; id += 10) {
    chain +=
        "EDGE_SE2 " + std::to_string(id) + " " + std::to_string(id + 10) + " 1 0 0.1 9 0 0 9 0 9\n";
  }
  const auto result =
      Generate({folder_.Write("mine.g2o", chain), "--outliers", "aliased:count=8,group_size=4",
                "--truth", folder_ / "t.tum", "--json"});
  EXPECT_EQ(result.out,
            R"({"group": "se2", "poses": 31, "edges": 38, "loops": 8, "false_loops": 8})"
            "\n");
  EXPECT_THAT(result.err, testing::HasSubstr("outlier-free optimum"));
  EXPECT_EQ(ReadTrajectory(folder_ / "t.tum").ids, ReadGraph({folder_ / "graph.g2o"}).graph.ids);
}

TEST_F(GenerateCommand, VertigosFormsReadBackAsThePlainGraph) {
  for (const char* scene : {"ring:poses=50", "torus:poses=50"}) {
    ASSERT_EQ(Generate({scene}).status, 0);
    const PoseGraph plain = ReadGraph({folder_ / "graph.g2o"}).graph;
    for (const auto& [form, record] :
         {std::pair{"switchable", "VERTEX_SWITCH 50 1\nEDGE_SWITCH_PRIOR 50 1 1\nEDGE_SE"},
          {"max-mixture", "_MAXMIX "}}) {
      ASSERT_EQ(Generate({scene, "--form", form}).status, 0);
      EXPECT_THAT(folder_.Read("graph.g2o"), testing::HasSubstr(record));
      const PoseGraph robust = ReadGraph({folder_ / "graph.g2o"}).graph;
      EXPECT_EQ(EdgeChi2(robust, Cost::kDecoupled, robust.poses),
                EdgeChi2(plain, Cost::kDecoupled, plain.poses));
    }
  }
}

TEST_F(GenerateCommand, RefusesBadInputAndWritesNothing) {
  const std::vector<std::pair<Strings, std::string>> cases = {
      {{"garag"}, "'garage'"},
      {{"dataset:rng"}, "'ring'"},
      {{"absent.g2o"}, "no such file"},
      {{"sphere:poses=1e9"}, "at most"},
      {{"ring", "--outliers", "lokal"}, "'local'"},
      {{"ring", "--truth", folder_ / "graph.g2o"}, "one file"},
      {{"ring", "--truth", folder_ / "truth.xyz"}, "extension"},
      {{"ring", "--xi", "2"}, "--form switchable"},
      {{"monocular", "--form", "switchable"}, "Sim(3)"}};
  for (const auto& [words, cause] : cases) {
    const auto result = Generate(words);
    EXPECT_EQ(result.status, 2) << cause;
    EXPECT_THAT(result.err, testing::HasSubstr(cause));
    EXPECT_TRUE(std::filesystem::is_empty(folder_.path()));
  }
}

TEST(DatasetsCommand, ListsDescribesAndReportsWhatItCannotFetch) {
  const test::ScratchFolder empty;
  const auto datasets = [&](const Strings& words) {
    Strings line = {"env",
                    "PGOBENCH_OFFLINE=1",
                    "PGOBENCH_DATA=" + empty / "data",
                    "XDG_CACHE_HOME=" + empty / "cache",
                    test::BuiltProgram(),
                    "datasets"};
    line.insert(line.end(), words.begin(), words.end());
    return test::RunProgram(line);
  };
  EXPECT_THAT(datasets({"list"}).out, testing::ContainsRegex("grid3D +3d-synthetic +se3"));
  EXPECT_THAT(datasets({"list", "kitti_05"}).out, testing::HasSubstr("non-commercial"));
  const auto fetched = datasets({"fetch", "rim", "ring"});
  EXPECT_EQ(fetched.status, 1);
  EXPECT_THAT(fetched.err, testing::ContainsRegex("rim: .*OFFLINE.*\nring: "));
  EXPECT_EQ(datasets({"fetch", "rng"}).status, 2);
}

TEST_F(GenerateCommand, AFaultyGraphScoresTheSameFromItsFilesAsFromItsSpec) {
  const Strings damage = {"--faults", "slip+gnss", "--outliers", "disguised:share=0.2"};
  Strings words = {"circuit:poses=200", "--truth", folder_ / "truth.g2o", "--labels",
                   folder_ / "labels.csv"};
  words.insert(words.end(), damage.begin(), damage.end());
  const auto made = Generate(words);
  ASSERT_EQ(made.status, 0) << made.err;
  EXPECT_THAT(made.err, testing::HasSubstr("1 false odometry edge; 20 priors, 3 false"));
  EXPECT_THAT(folder_.Read("labels.csv"), testing::ContainsRegex("\n[0-9]+,[0-9]+0,,outlier\n"));

  // The last row of the table, whose title names the scenario.
  const auto scores = [&](Strings scenario) {
    scenario.insert(scenario.begin(), "compare");
    scenario.insert(scenario.end(), {"--solver", "dcs", "--metric", "ate_oracle", "--metric",
                                     "recall", "--out", folder_ / "run"});
    const std::string out = test::RunPgobench(scenario).out;
    return out.substr(out.find("\ndcs"), out.find('\n', out.find("\ndcs") + 1) - out.find("\ndcs"));
  };
  Strings from_spec = damage;
  from_spec.emplace_back("circuit:poses=200");
  const Strings from_files = {folder_ / "graph.g2o", "--truth", folder_ / "truth.g2o", "--labels",
                              folder_ / "labels.csv"};
  const std::string expected = scores(from_spec);
  EXPECT_EQ(scores(from_files), expected);
  // The stored trial must not outlive its labels.
  std::string labels = folder_.Read("labels.csv");
  folder_.Write("labels.csv", labels.replace(labels.rfind("outlier"), 7, "inlier"));
  EXPECT_NE(scores(from_files), expected);
}

}  // namespace
}  // namespace pgo
