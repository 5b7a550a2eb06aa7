#include "pgobench/graph/io/labels.h"

#include <gmock/gmock.h>

#include "pgobench/graph/io/testing.h"

namespace pgo {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// Three steps, the loop 0-2, the loop 3-0 twice, and a prior on pose 1.
LoadedGraph Labelled(const std::string& labels, const std::string& options = "") {
  LoadedGraph loaded =
      Parsed(PlanarEdge(0, 1) + PlanarEdge(1, 2) + PlanarEdge(2, 3) + PlanarEdge(0, 2) +
                 PlanarEdge(3, 0) + PlanarEdge(3, 0) + "EDGE_PRIOR_SE2_XY 1 1 1 2 1 3\n",
             options);
  ParseLabels({"labels.csv", labels}, &loaded);
  return loaded;
}

TEST(Labels, EveryFormGivesTheSameLabels) {
  const char* generated =
      "edge,from,to,label\n0,0,1,odometry\n3,0,2,outlier\n5,3,0,inlier\n4,3,0,inlier\n0,1,,"
      "inlier\n";
  for (const char* text :
       {generated, "2 0 outlier\n", "0,3,inlier\n0,3,Inlier",
        "\xEF\xBB\xBFMy labels\r\n\r\nInlier;From;To;note\r\n0;0;2;far\r\n1;3;0\r\nTRUE;3;0\r\n",
        "from\tto\toutlier\n0\t2\t1\n3\t0\t0\n3\t0\t0\n"}) {
    const LoadedGraph loaded = Labelled(text);
    EXPECT_THAT(loaded.is_false, ElementsAre(false, false, false, true, false, false)) << text;
    EXPECT_THAT(loaded.prior_is_false, ElementsAre(false));
  }
}

TEST(Labels, OdometryAndPriorsCanBeFalse) {
  const std::string text = "1,2,outlier\n1,,outlier\n";
  const LoadedGraph loaded = Labelled(text);
  EXPECT_THAT(loaded.is_false, ElementsAre(false, true, false, false, false, false));
  EXPECT_THAT(loaded.prior_is_false, ElementsAre(true));
  EXPECT_THAT(loaded.notices, ElementsAre(HasSubstr("taken as true (3 loops)")));
  EXPECT_EQ(Labelled(text, "drop_priors=true").is_false, loaded.is_false);
}

TEST(Labels, RefusesWhatIsAmbiguous) {
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"0 2 1\n", "labels.csv: line 1: '1' does not say"},
           {"0 2\n", "line 1: a row needs two ids and a label"},
           {"0 2 outlier\n1 3 outlier\n", "line 2: no edge joins 1 and 3"},
           {"0 2 outlier\n2 0 inlier\n", "line 2: line 1 says the opposite"},
           {"3 0 outlier\n", "line 1: 2 factors have these ids"},
           {"2,,outlier\n", "line 1: pose 2 has no prior"},
           {"3 0 outlier\n3 0 inlier\n", "no row for the loop from 0 to 2"},
           {"edge,from,to,label\n3,0,2,outlier\n", "no row for the loop from 3 to 0"},
           {"edge,from,to,label\n4,0,2,outlier\n", "line 2: edge 4 does not join 0 and 2"},
           {"edge,from,to,label\n3,0,2,unknown\n", "line 2: 'unknown' does not say"},
           {"from,to,label\n", "has no labels"}}) {
    const std::string labels = text;
    EXPECT_THAT(RefusalOf([&] { Labelled(labels); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace pgo
