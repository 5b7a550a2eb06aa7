#include "pgobench/graph/io/kept_factors.h"

#include <gmock/gmock.h>

#include "pgobench/graph/io/placement.h"
#include "pgobench/graph/io/testing.h"
#include "pgobench/graph/testing.h"

namespace pgo {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(RestoreLinks, TakesBackOneEdgeForEachGap) {
  std::mt19937 engine(1);
  for (unsigned seed = 1; seed <= 20; ++seed) {
    const PoseGraph graph = test::RandomGraph({.seed = seed});
    KeptFactors keep;
    for (std::size_t k = 0; k < graph.edges.size(); ++k) keep.edges.push_back(engine() % 3 != 0);
    const std::size_t pieces = DescribePieces(KeepFactors(graph, keep)).size();
    EXPECT_EQ(RestoreLinks(graph, Cost::kDecoupled, graph.poses, &keep).edges.size(), pieces - 1);
    EXPECT_EQ(DescribePieces(KeepFactors(graph, keep)).size(), 1);
  }
}

TEST(RestoreLinks, PrefersTheBestFitAndKnowsThatPriorsPlaceAPiece) {
  const std::string priors = "EDGE_PRIOR_SE2 0 0 0 0\nEDGE_PRIOR_SE2 1 0 0 0\n";
  const PoseGraph graph = Parsed("EDGE_SE2 0 1 9 0 0\nEDGE_SE2 0 1 2 0 0\n" + priors).graph;
  KeptFactors keep{{false, false}, {true, true}};
  EXPECT_THAT(RestoreLinks(graph, Cost::kDecoupled, graph.poses, &keep).edges, IsEmpty());
  keep.priors[1] = false;
  EXPECT_THAT(RestoreLinks(graph, Cost::kDecoupled, graph.poses, &keep).edges, ElementsAre(1));
  EXPECT_THAT(keep.priors, ElementsAre(true, false));
  keep.edges.clear();
  EXPECT_THAT(RestoreLinks(Parsed(priors).graph, Cost::kDecoupled, graph.poses, &keep).priors,
              ElementsAre(1));
}

}  // namespace
}  // namespace pgo
