#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include <gtest/gtest.h>

#include "pgobench/generators/generator.h"
#include "pgobench/generators/testing.h"
#include "pgobench/graph/cost.h"
#include "pgobench/graph/testing.h"

namespace pgo {
namespace {

using test::Generate;
using test::Spoil;

const Strings kSceneOfEachGroup = {"manhattan:poses=300", "sphere:poses=300",
                                   "monocular:poses=300,laps=1.5", "visual-inertial:poses=300"};

std::vector<Edge> FalseEdges(const Scenario& scenario) {
  return KeepEdges(scenario.graph, scenario.is_false).edges;
}

bool SamePose(const Pose& a, const Pose& b) {
  return test::LargestDifference({Pose(), a}, {Pose(), b}) < 1e-9;
}

TEST(Policies, AddExactlyCountLoopsInEveryGroupAndLeaveTheRest) {
  for (const std::string& scene : kSceneOfEachGroup) {
    const Scenario clean = Generate(scene);
    const Edge& first_loop = clean.graph.edges[clean.graph.size() - 1];
    for (const std::string policy :
         {"random", "local", "random-grouped", "local-grouped", "aliased", "disguised"}) {
      SCOPED_TRACE(scene + " " + policy);
      const Scenario spoiled = Spoil(clean, policy + ":count=47");
      std::vector<bool> labels = clean.is_false;
      labels.resize(labels.size() + 47, true);
      ASSERT_EQ(spoiled.is_false, labels);
      for (const Edge& edge : FalseEdges(spoiled)) {
        EXPECT_TRUE(!edge.trusted && edge.from >= 0 && edge.to >= edge.from + 2 && edge.to < 300);
        EXPECT_EQ(edge.information, first_loop.information);
        const Group group = clean.graph.group;  // The measurement is a member of the group.
        EXPECT_TRUE(SamePose(edge.measurement, Exp(group, Log(group, edge.measurement))));
      }
      EXPECT_EQ(Spoil(clean, policy + ":count=0").is_false, clean.is_false);
    }
  }
}

TEST(Vertigo, LocalSpansAndMeasurementsHaveItsDistributions) {
  constexpr int kCount = 10'000;
  std::map<int, int> spans;
  double lengths = 0, angles = 0;
  for (const Edge& edge : FalseEdges(Spoil(Generate("ring:poses=3000"), "local:count=10000"))) {
    ++spans[edge.to - edge.from];
    lengths += edge.measurement.translation.squaredNorm() / (2 * kCount);
    angles += std::pow(Angle(edge.measurement.rotation), 2) / kCount;
  }
  ASSERT_EQ(spans.size(), 19);
  for (int span = 2; span <= 20; ++span) {
    EXPECT_NEAR(spans[span], kCount / (span == 2 ? 10.0 : 20.0), 110) << span;
  }
  EXPECT_NEAR(std::sqrt(lengths), 0.3, 0.01);
  EXPECT_NEAR(std::sqrt(angles) * 180 / M_PI, 10, 0.3);
}

TEST(Vertigo, AGroupStepsAlongWithOneMeasurement) {
  const auto edges = FalseEdges(Spoil(Generate("ring"), "random-grouped:count=25,group_size=10"));
  for (int k = 1; k < 25; ++k) {
    const bool follows =
        edges[k].from == edges[k - 1].from + 1 && edges[k].to == edges[k - 1].to + 1;
    EXPECT_EQ(follows, k % 10 != 0);
    EXPECT_EQ(SamePose(edges[k].measurement, edges[k - 1].measurement), k % 10 != 0);
  }
}

TEST(Vertigo, PerfectMatchKeepsThePairsAndWFirstMakesItAHalfTurnAboutX) {
  const Scenario clean = Generate("sphere:poses=100");
  const auto usual = FalseEdges(Spoil(clean, "random"));
  const auto perfect = FalseEdges(Spoil(clean, "random:perfect_match=true"));
  const auto misread = FalseEdges(Spoil(clean, "random:perfect_match=true,w_first=true"));
  for (int k = 0; k < 100; ++k) {
    EXPECT_EQ(std::pair(usual[k].from, usual[k].to), std::pair(perfect[k].from, perfect[k].to));
    EXPECT_LT(Angle(usual[k].measurement.rotation), 1);
    EXPECT_TRUE(SamePose(perfect[k].measurement, Pose()));
    EXPECT_TRUE(SamePose(misread[k].measurement, {FromEuler(M_PI, 0, 0)}));
  }
}

TEST(Vertigo, TakesAMatrixOrRefusesIt) {
  const auto matrix = [](const std::string& text) {
    return Spoil(Generate("ring"), "random:information=" + text).graph.edges.back().information;
  };
  EXPECT_EQ(matrix("42"), Information::Identity(3).Scaled(42));
  EXPECT_EQ(matrix("[5, 1,0,6,0,7]"), Information(std::vector<double>{5, 1, 0, 6, 0, 7}));
  for (const char* bad : {"[1,2]", "-1", "nan", "big", "[1,9,0,1,0,1]"}) {
    EXPECT_THROW(matrix(bad), InputError) << bad;
  }
}

TEST(Vertigo, FitsTheSmallestGraphsOrRefuses) {
  for (const Edge& edge : FalseEdges(Spoil(Generate("ring:poses=22"), "local-grouped"))) {
    EXPECT_LT(edge.to, 22);
  }
  EXPECT_THROW(Spoil(Generate("ring:poses=21"), "local-grouped"), InputError);
  EXPECT_THROW(Spoil(Generate("ring:poses=2"), "random"), InputError);
}

TEST(Spoiled, ReplacesTheMeasurementsOfJustThatShareOfTheLoops) {
  for (const std::string& scene : kSceneOfEachGroup) {
    const Scenario clean = Generate(scene + ",loops=20");
    const Scenario spoiled = Spoil(clean, "spoiled:fraction=0.4");
    ASSERT_EQ(spoiled.graph.edges.size(), clean.graph.edges.size());
    EXPECT_EQ(FalseEdges(spoiled).size(), 8);
    const std::vector<double> chi2 = EdgeChi2(spoiled.graph, Cost::kDecoupled, clean.truth.poses);
    for (std::size_t k = 0; k < chi2.size(); ++k) {
      const Edge& edge = spoiled.graph.edges[k];
      EXPECT_EQ(SamePose(edge.measurement, clean.graph.edges[k].measurement), !spoiled.is_false[k]);
      EXPECT_EQ(chi2[k] > 50, spoiled.is_false[k]);
      EXPECT_FALSE(edge.trusted && spoiled.is_false[k]);
    }
    EXPECT_EQ(FalseEdges(Spoil(clean, "spoiled:count=20")).size(), 20);
    EXPECT_THROW(Spoil(clean, "spoiled:count=21"), InputError);
    EXPECT_THROW(Spoil(clean, "spoiled:count=2,fraction=0.1"), InputError);
  }
}

TEST(Aliased, ARunClosesEveryCycleWithTheTruePathAndIsStillFalse) {
  for (const std::string& scene : kSceneOfEachGroup) {
    const Scenario scenario = Spoil(Generate(scene), "aliased:count=40,group_size=10");
    const Poses& truth = scenario.truth.poses;
    const std::vector<Edge> edges = FalseEdges(scenario);
    for (int k = 0; k < 40; ++k) {
      const Edge& first = edges[k / 10 * 10];
      const Edge& edge = edges[k];
      EXPECT_TRUE(SamePose(Between(truth[first.from], truth[edge.from]) * edge.measurement,
                           first.measurement * Between(truth[first.to], truth[edge.to])));
      EXPECT_GT(
          Chi2(scenario.graph.group, Cost::kDecoupled, edge, truth[edge.from], truth[edge.to]),
          1000);
    }
  }
}

TEST(ShuffleLoops, HidesFalseLoopsAmongTrueOnesAndMovesNoOdometry) {
  const Scenario before = Spoil(Generate("sphere:poses=400"), "random:count=380");
  Scenario after = before;
  ShuffleLoops(1, &after);
  const std::vector<double> chi2 = EdgeChi2(after.graph, Cost::kDecoupled, after.truth.poses);
  for (int k = 0; k < 399; ++k) EXPECT_EQ(after.graph.edges[k].from, k);
  for (std::size_t k = 0; k < chi2.size(); ++k) EXPECT_EQ(chi2[k] > 50, after.is_false[k]);
  EXPECT_NEAR(std::count(after.is_false.end() - 380, after.is_false.end(), true), 190, 30);
  EXPECT_NEAR(TotalCost(after.graph, Cost::kDecoupled, after.truth.poses) /
                  TotalCost(before.graph, Cost::kDecoupled, after.truth.poses),
              1, 1e-12);
}

TEST(Policies, TakeTheirAmountAsAShareOfAllLoops) {
  GeneratorRegistry registry;
  AddBuiltInGenerators(registry);
  const Scenario clean = Generate("manhattan:poses=600,robots=2");
  for (const std::string& policy : registry.policies.Names()) {
    for (const double share : {0.15, 0.9}) {
      const Scenario spoiled = Spoil(clean, policy + ":share=" + std::to_string(share));
      const double loops = std::ranges::count(spoiled.graph.edges, false, &Edge::trusted);
      EXPECT_NEAR(FalseEdges(spoiled).size(), share * loops, 0.5) << policy;
    }
    EXPECT_THROW(Spoil(clean, policy + ":share=0.1,count=3"), InputError);
  }
}

TEST(Disguised, CopiesTrueLoopsAndRunsToWhereTheyAreFalse) {
  const Scenario clean = Generate("circuit:poses=600,dimensions=3");
  const Poses& truth = clean.truth.poses;
  const std::vector<Edge> copies = FalseEdges(Spoil(clean, "disguised:count=300"));
  int in_runs = 0;
  std::pair<int, int> last_shift;
  for (const Edge& copy : copies) {
    const auto original = std::ranges::find_if(clean.graph.edges, [&](const Edge& edge) {
      return !edge.trusted && edge.measurement.translation == copy.measurement.translation;
    });
    ASSERT_NE(original, clean.graph.edges.end());
    EXPECT_GT(Between(truth[copy.from] * copy.measurement, truth[copy.to]).translation.norm(), 3);
    const std::pair shift(copy.from - original->from, copy.to - original->to);
    in_runs += shift == std::exchange(last_shift, shift);
  }
  EXPECT_GT(in_runs, 150);
  EXPECT_LT(in_runs, 280);
}

TEST(InterRobot, JoinsOnlyDifferentRobots) {
  const Scenario spoiled = Spoil(Generate("manhattan:poses=600,robots=3"), "inter-robot:count=200");
  ASSERT_EQ(FalseEdges(spoiled).size(), 200);
  for (const Edge& edge : FalseEdges(spoiled)) EXPECT_NE(edge.from / 200, edge.to / 200);
  EXPECT_THROW(Spoil(Generate("ring"), "inter-robot"), InputError);
}

}  // namespace
}  // namespace pgo
