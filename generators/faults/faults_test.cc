#include <algorithm>
#include <cmath>
#include <set>

#include <gmock/gmock.h>

#include "pgobench/generators/faults/front_end.h"
#include "pgobench/generators/generator.h"
#include "pgobench/generators/testing.h"
#include "pgobench/graph/cost.h"
#include "pgobench/graph/io/write_graph.h"
#include "pgobench/graph/testing.h"

namespace pgo {
namespace {

using test::Generate;
using test::WithFaults;

const Strings kScenes = {"manhattan:poses=400", "circuit:poses=400,dimensions=3,robots=3",
                         "monocular:poses=400,laps=2,scale_drift=0", "visual-inertial:poses=400"};

std::vector<double> Chi2AtTruth(const Scenario& scenario) {
  return EdgeChi2(scenario.graph, Cost::kDecoupled, scenario.truth.poses);
}

// The error of each step, as the pose that its forward motion has gained.
Poses StepErrors(const Scenario& scenario) {
  Poses errors;
  for (const Edge& edge : scenario.graph.edges) {
    if (!IsStep(scenario.graph, edge)) continue;
    const auto [earlier, later] = std::minmax(edge.from, edge.to);
    errors.push_back(Between(Between(scenario.truth.poses[earlier], scenario.truth.poses[later]),
                             ForwardMotion(edge)));
  }
  return errors;
}

Scenario WithEveryOtherEdgeReversed(Scenario scenario) {
  for (std::size_t k = 0; k < scenario.graph.edges.size(); k += 2) {
    Edge& edge = scenario.graph.edges[k];
    std::swap(edge.from, edge.to);
    edge.measurement = Inverse(edge.measurement);
  }
  return scenario;
}

TEST(Faults, AreSeededAndKeepTruthAndLabelsInStepInEveryGroup) {
  GeneratorRegistry registry;
  AddBuiltInGenerators(registry);
  Strings faults = registry.faults.Names();
  faults.emplace_back("slip+parked+redundant+gnss+heading-bias+heavy-tail+identity");
  for (const std::string& scene : kScenes) {
    for (const std::string& fault : faults) {
      SCOPED_TRACE(scene + " " + fault);
      const Scenario clean = Generate(scene);
      const Scenario faulty = WithFaults(clean, fault);
      const PoseGraph& graph = faulty.graph;
      EXPECT_NE(FormatGraph(graph), FormatGraph(clean.graph));
      EXPECT_EQ(FormatGraph(graph), FormatGraph(WithFaults(clean, fault).graph));
      EXPECT_EQ(faulty.is_false.size(), graph.edges.size());
      EXPECT_EQ(faulty.prior_is_false.size(), graph.priors.size());
      EXPECT_EQ(faulty.truth.indices, Reference::Whole(graph.poses).indices);
      EXPECT_EQ(std::ranges::adjacent_find(graph.ids, std::greater_equal()), graph.ids.end());
      for (const Edge& edge : graph.edges) EXPECT_EQ(edge.trusted, IsStep(graph, edge));
    }
  }
}

TEST(Faults, LeaveTheVerticesAsChainedOdometry) {
  for (const std::string scene : {"manhattan:poses=400", "circuit:poses=400,dimensions=3"}) {
    const PoseGraph graph = WithFaults(WithEveryOtherEdgeReversed(Generate(scene)),
                                       "heading-bias+scale-bias+slip:slips=3+parked:noise=1")
                                .graph;
    const std::vector<double> chi2 = EdgeChi2(graph, Cost::kDecoupled, graph.poses);
    for (std::size_t k = 0; k < chi2.size(); ++k) {
      ASSERT_TRUE(!graph.edges[k].trusted || chi2[k] < 1e-12) << scene << " " << k;
    }
  }
}

TEST(Faults, NoiseHasTheCovarianceThatAFullMatrixStates) {
  std::mt19937 engine(1);
  RandomStream random(1);
  constexpr int kDraws = 20000;
  for (const Group group : test::kAllGroups) {
    const int dim = ResidualDim(group);
    Edge edge{0, 1, Pose(), test::RandomInformation(dim, 1e4, engine)};
    const Pose motion = test::RandomPose(group, 1, engine);
    Eigen::MatrixXd scatter = Eigen::MatrixXd::Zero(dim, dim);
    for (int k = 0; k < kDraws; ++k) {
      edge.measurement = WithNoise(group, motion, edge.information, 2, random);
      const Eigen::VectorXd white = edge.information.SquareRoot() *
                                    Linearize(group, Cost::kDecoupled, edge, {}, motion).residual;
      scatter += white * white.transpose() / (4 * kDraws);
    }
    // An entry's standard error is at most 0.01.
    EXPECT_LT((scatter - Eigen::MatrixXd::Identity(dim, dim)).cwiseAbs().maxCoeff(), 0.04);
  }
}

TEST(Parked, StandsStillWithQuietEdgesAndChangesNoOtherEdge) {
  for (const std::string& scene : kScenes) {
    const Scenario clean = WithFaults(Generate(scene), "gnss");
    const Scenario parked = WithFaults(clean, "parked:keyframes=200,matches=3,noise=0.1,at=0.5");
    ASSERT_EQ(parked.graph.size(), 600);
    EXPECT_EQ(parked.truth.poses[200].translation, parked.truth.poses[400].translation);
    std::vector<double> chi2 = Chi2AtTruth(parked);
    const std::size_t old = clean.graph.edges.size();
    ASSERT_EQ(chi2.size() - old, 200 + 1 + 2 + 197 * 3);
    double sum = 0;
    std::set<std::pair<int, int>> pairs;
    for (std::size_t k = old; k < chi2.size(); ++k) {
      sum += chi2[k];
      EXPECT_TRUE(pairs.emplace(parked.graph.edges[k].from, parked.graph.edges[k].to).second);
    }
    EXPECT_NEAR(sum / pairs.size() / ResidualDim(clean.graph.group), 0.01, 0.001) << scene;
    chi2.resize(old);
    EXPECT_EQ(chi2, Chi2AtTruth(clean));
    const double before = TotalCost(clean.graph, Cost::kDecoupled, clean.truth.poses);
    EXPECT_NEAR(TotalCost(parked.graph, Cost::kDecoupled, parked.truth.poses), before + sum, 1e-6);
  }
}

TEST(Bias, TurnsAndStretchesEveryStepWhicheverWayItsEdgePoints) {
  const Scenario exact =
      WithEveryOtherEdgeReversed(Generate("circuit:poses=200,dimensions=3,actual_noise=0"));
  for (const Pose& error : StepErrors(WithFaults(exact, "heading-bias:radians=0.01,axis=y"))) {
    EXPECT_LT((LogRotation(error.rotation) - Eigen::Vector3d(0, 0.01, 0)).norm(), 1e-12);
    EXPECT_LT(error.translation.norm(), 1e-12);
  }
  const Scenario stretched = WithFaults(exact, "scale-bias:factor=1.1");
  for (std::size_t k = 0; k < exact.graph.edges.size(); ++k) {
    const Edge& edge = exact.graph.edges[k];
    EXPECT_NEAR(stretched.graph.edges[k].measurement.translation.norm(),
                (edge.trusted ? 1.1 : 1) * edge.measurement.translation.norm(), 1e-12);
  }
}

TEST(Slip, LabelsJustTheWrongEdgesAndLeavesTheRestConnected) {
  for (int seed = 1; seed <= 10; ++seed) {
    const Scenario slipped = WithFaults(Generate("manhattan:poses=300,actual_noise=0", seed),
                                        "slip:slips=20,within=0+redundant:predecessors=2", seed);
    const std::vector<double> chi2 = Chi2AtTruth(slipped);
    std::vector<bool> is_true;
    int slips = 0;
    for (std::size_t k = 0; k < chi2.size(); ++k) {
      ASSERT_EQ(slipped.is_false[k], chi2[k] > 1e-9);
      is_true.push_back(!slipped.is_false[k]);
      slips += slipped.is_false[k] && slipped.graph.edges[k].trusted;
    }
    EXPECT_EQ(slips, 20);
    EXPECT_THAT(Pieces(slipped.graph, is_true), testing::Each(0));
  }
  EXPECT_THROW(WithFaults(Generate("ring:laps=1"), "slip:within=0"), InputError);
}

TEST(Gnss, DisplacesItsShareOfFixesInRunsAndInTheFrameOfAFixedPose) {
  Scenario clean = Generate("manhattan:poses=8000");
  const Pose world = PlanarPose(100, -50, 1);
  clean.graph.fixed = {0};
  clean.graph.poses[0] = world * clean.truth.poses[0];
  const Scenario scenario = WithFaults(clean, "gnss:every=2,accuracy=0.5");
  ASSERT_EQ(scenario.graph.priors.size(), 4000);
  int bad = 0;
  int runs = 0;
  double good_chi2 = 0;
  for (std::size_t k = 0; k < 4000; ++k) {
    const Prior& fix = scenario.graph.priors[k];
    const double chi2 = Chi2(Group::kSe2, Cost::kDecoupled, fix, world * clean.truth.poses[2 * k]);
    if (scenario.prior_is_false[k]) {
      EXPECT_NEAR(0.5 * std::sqrt(chi2), 35, 2.5);
      ++bad;
      runs += k == 0 || !scenario.prior_is_false[k - 1];
    } else {
      good_chi2 += chi2;
    }
  }
  EXPECT_EQ(bad, 500);
  EXPECT_NEAR(1.0 * bad / runs, 5, 1.5);
  EXPECT_NEAR(good_chi2 / 3500, 2, 0.12);
}

TEST(Covariances, ChangeOneClassAndKeepUnmeasuredAxes) {
  const Scenario clean = WithFaults(Generate("circuit:poses=100,dimensions=3"), "gnss:accuracy=3");
  const PoseGraph loose = WithFaults(clean, "misstated:of=loops,sigma=10,axes=rotation").graph;
  const Information& stated = clean.graph.edges.back().information;
  EXPECT_EQ(loose.edges.front().information, clean.graph.edges.front().information);
  EXPECT_DOUBLE_EQ(loose.edges.back().information(2, 2), stated(2, 2));
  EXPECT_DOUBLE_EQ(loose.edges.back().information(3, 3), stated(3, 3) / 100);
  const PoseGraph plain = WithFaults(clean, "identity").graph;
  EXPECT_EQ(plain.edges.back().information, Information::Identity(6));
  EXPECT_EQ(plain.priors[0].information.rank(), 3);
  EXPECT_EQ(plain.priors[0].information(0, 0), 1);
  EXPECT_THROW(WithFaults(Generate("ring"), "misstated:of=priors"), InputError);
}

// Under Student's t with two degrees of freedom, χ²/d in d dimensions follows F(d, 2), whose
// distribution function is (dx / (dx + 2))^(d/2).
TEST(HeavyTail, GivesLoopsTheTailOfStudentsT) {
  const Scenario scenario = WithFaults(
      Generate("manhattan:poses=40000,translation_noise=1e-3,rotation_noise=1e-3"), "heavy-tail");
  const std::vector<double> chi2 = Chi2AtTruth(scenario);
  const std::span loops = std::span(chi2).subspan(39999);
  for (const double limit : {30.0, 300.0}) {
    const double expected = loops.size() * (1 - std::pow(limit / (limit + 2), 1.5));
    EXPECT_NEAR(std::ranges::count_if(loops, [&](double x) { return x > limit; }), expected,
                4 * std::sqrt(expected));
  }
  EXPECT_LT(std::ranges::max(std::span(chi2).first(39999)), 40);
}

TEST(Redundant, EdgesAgreeExactlyWithTheOdometryOfOneRobot) {
  const Scenario clean = Generate("circuit:poses=100,dimensions=3,robots=2");
  const PoseGraph graph = WithFaults(clean, "redundant:predecessors=3").graph;
  const std::vector<double> chi2 = EdgeChi2(graph, Cost::kDecoupled, graph.poses);
  ASSERT_EQ(chi2.size() - clean.graph.edges.size(), 2 * (48 + 47));
  EXPECT_LT(std::ranges::max(std::span(chi2).subspan(clean.graph.edges.size())), 1e-12);
}

TEST(Faults, SplitAtAPlusThatIsNoExponentsSign) {
  EXPECT_EQ(SplitFaults("gnss:offset=1e+3+slip"), (Strings{"gnss:offset=1e+3", "slip"}));
  EXPECT_EQ(SplitFaults(""), Strings());
  EXPECT_THROW(WithFaults(Generate("ring"), "slip+"), InputError);
}

}  // namespace
}  // namespace pgo
