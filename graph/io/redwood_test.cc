#include <gmock/gmock.h>

#include "pgobench/graph/io/testing.h"
#include "pgobench/graph/io/trajectory.h"

namespace pgo {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A quarter turn to the left, 2 m ahead.
std::string RedwoodRecord(int i, int j) {
  return fmt::format("{}\t{}\t3\t\n0 -1 0 2\n1 0 0 0\n0 0 1 0\n0 0 0 1\n", i, j);
}

TEST(Redwood, ReadsPairsAndTrustsNoneByDefault) {
  const std::string text = RedwoodRecord(1, 2) + RedwoodRecord(0, 1) + RedwoodRecord(0, 2);
  const LoadedGraph loaded = Parsed(text);
  const Edge& edge = loaded.graph.edges.at(0);
  EXPECT_EQ(std::pair(edge.from, edge.to), std::pair(1, 2));
  EXPECT_LT((edge.measurement * Eigen::Vector3d::UnitX() - Eigen::Vector3d(2, 1, 0)).norm(), 1e-15);
  EXPECT_THAT(Trusted(loaded.graph), ElementsAre(false, false, false));
  EXPECT_THAT(Trusted(Parsed(text, "odometry=neighbours").graph), ElementsAre(true, true, false));
  EXPECT_EQ(loaded.counts.assumed_identity, 3);
  EXPECT_EQ(PlaceOfEdge(loaded, 1), "my.g2o: line 6");
}

TEST(Redwood, ALogOfPosesIsATrajectory) {
  const Trajectory trajectory =
      ParseTrajectory({"a.log", RedwoodRecord(0, 0) + RedwoodRecord(1, 1)});
  EXPECT_THAT(trajectory.ids, ElementsAre(0, 1));
  EXPECT_EQ(trajectory.poses.at(1).translation.x(), 2);
}

TEST(Redwood, NamesABrokenRecordAndCanGoOnPastIt) {
  for (const auto& [record, cause] : std::vector<std::pair<std::string, std::string>>{
           {"1 2 3\n1 0 0 0\n", "line 6: a Redwood record needs exactly 4 rows"},
           {"1 2 3\n1 0 0 0\n0 1 0 0\n0 0 1 0\n5 0 0 1\n", "line 6: the last row"},
           {"1 2 3\n1 0 0 0\n0 1 0 nan\n0 0 1 0\n0 0 0 1\n", "line 8: field 4"}}) {
    const std::string text = RedwoodRecord(0, 1) + record + RedwoodRecord(0, 2);
    EXPECT_THAT(GraphRefusal(text), HasSubstr(cause));
    EXPECT_EQ(Parsed(text, "skip_malformed=true").graph.edges.size(), 2);
  }
}

}  // namespace
}  // namespace pgo
