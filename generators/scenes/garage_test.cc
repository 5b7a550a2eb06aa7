#include <algorithm>
#include <fstream>

#include <gtest/gtest.h>

#include "pgobench/generators/scenes/garage_camera.h"
#include "pgobench/generators/testing.h"
#include "pgobench/graph/testing.h"

namespace pgo {
namespace {

double PoseGap(const Pose& a, const Pose& b) {
  return test::LargestDifference({Pose(), a}, {Pose(), b});
}

Pose ReadPlainPose(std::istream& fields) {
  Pose pose;
  for (double& value : pose.translation) fields >> value;
  for (double& value : pose.rotation.coeffs()) fields >> value;
  return pose;
}

TEST(Garage, SeedOneHasTheArticlesLandmarksAndViews) {
  RandomStream random(1);
  const std::vector<garage::Landmark> landmarks = garage::ScatterLandmarks(random);
  ASSERT_EQ(landmarks.size(), 2316);
  EXPECT_LT((landmarks[0].position - Eigen::Vector3d(23.65414609, 14.65339201, 2.25059914)).norm(),
            1e-7);
  ASSERT_EQ(garage::Keyframes().size(), 168);
  for (const auto& [keyframe, seen] : {std::pair{0, 133}, {1, 174}, {2, 201}}) {
    EXPECT_EQ(garage::Render(garage::Keyframes()[keyframe], landmarks, random).size(), seen);
  }
}

TEST(Garage, SeedOneGivesTheGraphsOfTheArticlesScript) {
  for (const std::string wrong : {"0", "1", "10"}) {
    const auto path = test::DataFile("../garage/wrong_" + wrong + ".g2o");
    if (!path) GTEST_SKIP() << "needs the script's graphs beside PGOBENCH_DATA";
    const PoseGraph graph = test::Generate("garage:wrong_loops=" + wrong).graph;
    std::ifstream file(*path);
    std::size_t edges = 0;
    for (std::string tag; file >> tag;) {
      int from = 0, to = 0;
      file >> from;
      if (tag == "VERTEX_SE3:QUAT") {
        EXPECT_LT(PoseGap(ReadPlainPose(file), graph.poses.at(from)), 1e-9);
        continue;
      }
      const Edge& edge = graph.edges.at(edges++);
      file >> to;
      EXPECT_EQ(std::pair(edge.from, edge.to), std::pair(from, to));
      EXPECT_LT(PoseGap(ReadPlainPose(file), edge.measurement), 1e-10) << from << " " << to;
      for (const double entry : edge.information.upper()) {
        double expected = 0;
        file >> expected;
        EXPECT_NEAR(entry, expected, 1e-8);
      }
    }
    EXPECT_EQ(edges, graph.edges.size());
  }
  std::ifstream truth(*test::DataFile("../garage/truth.tum"));
  for (const Pose& pose : test::Generate("garage").truth.poses) {
    double time = 0;
    truth >> time;
    EXPECT_LT(PoseGap(ReadPlainPose(truth), pose), 1e-10) << time;
  }
}

TEST(Garage, WrongLoopsMissExactlyOneLevelForAnySeed) {
  for (const char* spec : {"garage:wrong_loops=16", "garage:wrong_loops=16,rotation_noise=0.01"}) {
    for (std::uint64_t seed : {0, 2, 77}) {
      const auto [graph, truth, is_false, prior_is_false] = test::Generate(spec, seed);
      ASSERT_EQ(std::count(is_false.begin(), is_false.end(), true), 16);
      ASSERT_EQ(std::ranges::count(graph.edges, false, &Edge::trusted), 26);
      for (std::size_t k = 0; k < graph.edges.size(); ++k) {
        const Edge& edge = graph.edges[k];
        const Eigen::Vector3d seen = truth.poses[edge.from] * edge.measurement.translation;
        const Eigen::Vector3d level(0, 0, is_false[k] ? 3 : 0);
        EXPECT_LT((truth.poses[edge.to].translation - seen - level).norm(), 0.75) << k;
      }
    }
  }
}

TEST(Garage, PartBDrawsRotationThenTranslationFromTheSeedsMainStream) {
  const auto [graph, truth, is_false, prior_is_false] =
      test::Generate("garage:rotation_noise=0.1", 3);
  RandomStream random(3);
  for (const Edge& edge : graph.edges) {
    const Pose exact = Between(truth.poses[edge.from], truth.poses[edge.to]);
    for (const double turn : LogRotation(Between(exact, edge.measurement).rotation)) {
      EXPECT_NEAR(turn, 0.1 * random.Normal(), 1e-12);
    }
    for (const double shift : (edge.measurement.translation - exact.translation).eval()) {
      EXPECT_NEAR(shift, 0.05 * random.Normal(), 1e-12);
    }
  }
}

}  // namespace
}  // namespace pgo
