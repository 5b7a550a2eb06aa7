#include <gmock/gmock.h>

#include "pgobench/graph/cost.h"
#include "pgobench/graph/io/testing.h"
#include "pgobench/graph/io/write_graph.h"
#include "pgobench/graph/testing.h"

namespace pgo {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Sessions, EachGetsItsOwnIdsAndIsCarriedIntoTheFirstsFrame) {
  for (const Group group : {Group::kSe2, Group::kSe3, Group::kSim3}) {
    std::mt19937 engine(1);
    std::vector<TextFile> files;
    Poses truth;
    for (unsigned seed = 1; seed <= 3; ++seed) {
      PoseGraph run =
          test::RandomGraph({.group = group, .poses = 5, .loops = 2, .noise = 0, .seed = seed});
      run.fixed = {0};
      if (seed == 3) {
        for (PoseId& id : run.ids) id += PoseId{'x'} << 56;  // As GTSAM's X(k).
      }
      const Pose frame = seed == 1 ? Pose{} : test::RandomPose(group, 1, engine);
      for (const Pose& pose : run.poses) truth.push_back(frame * pose);
      files.push_back({fmt::format("run{}", seed), FormatGraph(run)});
    }
    EXPECT_THAT(RefusalOf([&] { ParseGraph(files); }), HasSubstr("--sessions"));
    EXPECT_EQ(ParseGraph(files, Reading("sessions=true")).counts.loose_pieces,
              0);  // All are fixed.

    const auto link = [&](const char* ids, int from, int to) {
      const auto [tag, spelling] = group == Group::kSe2 ? std::pair("EDGE_SE2", Spelling::kPlanar)
                                   : group == Group::kSe3
                                       ? std::pair("EDGE_SE3:QUAT", Spelling::kQuaternion)
                                       : std::pair("EDGE_SIM3:EXPMAP", Spelling::kSim3Expmap);
      return fmt::format("{} {}{}\n", tag, ids, Spelled(Between(truth[from], truth[to]), spelling));
    };
    files[1].text += link("2 c4", 7, 14);
    files.push_back({"links", link("c1 a3", 11, 3)});
    const LoadedGraph loaded = ParseGraph(files, Reading("sessions=true"));
    ASSERT_EQ(loaded.graph.size(), 15);
    EXPECT_EQ(loaded.graph.ids[11], (PoseId{'c'} << 56) + 1);
    EXPECT_LT(test::LargestDifference(loaded.graph.poses, truth), 1e-9);
    EXPECT_THAT(loaded.graph.fixed, ElementsAre(0));
    EXPECT_THAT(loaded.notices, Contains(HasSubstr("FIX is released (2 poses in all)")));
    const PoseGraph back = Parsed(RewriteGraph(loaded, loaded.graph.poses)).graph;
    EXPECT_EQ(back.ids, loaded.graph.ids);
    EXPECT_LT(TotalCost(back, Cost::kLog, back.poses), 1e-12);
  }
}

TEST(Sessions, HaveTheirOwnOffsetsAndFloors) {
  const auto run = [](double height) {
    return TextFile{
        "run", fmt::format("PARAMS_SE3OFFSET 0 {0} 0 0 0 0 0 1\nEDGE_SE3_PRIOR 0 0 0 0 0 0 0 0 1\n"
                           "VERTEX_PLANE 1 0 0 1 -{0}\nFIX 1\nEDGE_SE3_PLANE 0 1 0 0 1 1\n",
                           height)};
  };
  const PoseGraph graph = ParseGraph({run(2), run(3)}, Reading("sessions=true")).graph;
  ASSERT_EQ(graph.priors.size(), 4);
  EXPECT_EQ(graph.priors[2].offset.translation.x(), 3);
  EXPECT_EQ(graph.priors[3].measurement.translation.z(), 4);
}

}  // namespace
}  // namespace pgo
