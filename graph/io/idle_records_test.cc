#include <gmock/gmock.h>

#include "pgobench/graph/io/testing.h"
#include "pgobench/graph/io/write_graph.h"

namespace pgo {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(IdleRecords, AVertexThatNothingNamesIsPassedOverAndStaysInTheText) {
  const std::string text =
      "VERTEX_SE2 0 0 0 0\nVERTEX_SE2 1 7 7 0\nVERTEX_SE2 2 1 0 0\nFIX 1\nVERTEX_XY 9 1 1\n" +
      PlanarEdge(0, 2);
  const LoadedGraph loaded = Parsed(text);
  EXPECT_THAT(loaded.graph.ids, ElementsAre(0, 2));
  EXPECT_THAT(loaded.graph.fixed, IsEmpty());
  EXPECT_THAT(loaded.notices, ElementsAre(HasSubstr("line 5: no edge names this landmark"),
                                          HasSubstr("line 2: no edge or prior names vertex 1")));
  EXPECT_EQ(RewriteGraph(loaded, loaded.graph.poses), text);
  for (const char* options : {"separate_pieces=true", "unused_vertices=keep"}) {
    EXPECT_THAT(Parsed(text, options).graph.ids, ElementsAre(0, 1, 2));
    EXPECT_EQ(Parsed(text, options).counts.loose_pieces, 0);
  }
}

TEST(IdleRecords, WhatConstrainsALandmarkIsRefused) {
  const std::string pose = "VERTEX_SE3:QUAT 0 0 0 0 0 0 0 1\n";
  for (const std::string landmark : {"VERTEX_PLANE 5 0 0 1 0\nEDGE_SE3_PLANE 0 5 0 0 1 1\n",
                                     "VERTEX_TRACKXYZ 5 0 0 1\nEDGE_POINTXYZ_PRIOR 5 0 0 1\n"}) {
    EXPECT_THAT(GraphRefusal(pose + landmark), AllOf(HasSubstr("line 3"), HasSubstr("landmark")));
    const LoadedGraph loaded = Parsed(pose + landmark, "skip_unknown=true");
    EXPECT_THAT(loaded.graph.priors, IsEmpty());
    EXPECT_THAT(loaded.notices, Contains(HasSubstr("skipped 2")));
    EXPECT_EQ(RewriteGraph(loaded, loaded.graph.poses), pose + landmark);
  }
}

}  // namespace
}  // namespace pgo
