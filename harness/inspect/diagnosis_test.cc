#include "pgobench/harness/inspect/diagnosis.h"

#include <numbers>

#include <gmock/gmock.h>

#include "pgobench/graph/testing.h"
#include "pgobench/harness/inspect/covariance_verdict.h"

namespace pgo {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr int kLap = 50;

// Laps of a circle. Each loop joins a pose to one up to two steps ahead on the lap before. The
// noise is as stated, but for a factor in rotation.
PoseGraph CircleLaps(Group group, unsigned seed = 1, double rotation_noise = 1) {
  Poses truth;
  for (int k = 0; k < 4 * kLap; ++k) {
    const double angle = k * 2 * std::numbers::pi / kLap;
    truth.push_back(PlanarPose(10 * std::sin(angle), -10 * std::cos(angle), angle));
    if (group != Group::kSe2) truth.back().translation.z() = 0.01 * k;
  }
  PoseGraph graph = MakeGraph(group, truth);
  std::mt19937 engine(seed);
  std::normal_distribution<double> normal;
  const auto measure = [&](int from, int to) {
    SmallVector error(ResidualDim(group));
    for (int axis = 0; axis < error.size(); ++axis)
      error[axis] = normal(engine) * (axis < SpaceDim(group) ? 0.02 : 0.004 * rotation_noise);
    graph.edges.push_back({from, to, Between(truth[from], truth[to]) * Exp(group, error),
                           Information::FromSigmas(group, 0.02, 0.004)});
  };
  for (int k = 1; k < graph.size(); ++k) measure(k - 1, k);
  for (int k = kLap; k < graph.size(); k += 2) measure(k - kLap + k % 3, k);
  MarkOdometry(&graph);
  return graph;
}

PoseGraph WithFalseLoops(PoseGraph graph, int count, unsigned seed = 1) {
  std::mt19937 engine(seed);
  for (int k = 0; k < count; ++k) {
    const int from = engine() % (2 * kLap);
    const int to = from + kLap + 10 + engine() % (kLap - 20);
    graph.edges.push_back(
        {from, to, test::RandomPose(graph.group, 0.3, engine), graph.edges[0].information});
  }
  return graph;
}

// A position for every pose, with noise of 0.5 m.
PoseGraph WithFixes(PoseGraph graph, double stated_sigma) {
  SmallVector diagonal = SmallVector::Zero(ResidualDim(graph.group));
  diagonal.head(SpaceDim(graph.group)).setConstant(1 / (stated_sigma * stated_sigma));
  std::mt19937 engine(1);
  for (int k = 0; k < graph.size(); ++k) {
    Pose fix = {.translation = graph.poses[k].translation};
    for (int axis = 0; axis < SpaceDim(graph.group); ++axis)
      fix.translation[axis] += std::normal_distribution<double>(0, 0.5)(engine);
    graph.priors.push_back({k, fix, Information::FromDiagonal(diagonal), Pose(), true});
  }
  return graph;
}

// The second half is a run of its own, and each run's first pose is fixed.
PoseGraph AsTwoRuns(PoseGraph graph, const Pose& second_frame) {
  graph.edges.erase(graph.edges.begin() + 2 * kLap - 1);
  for (int k = 2 * kLap; k < graph.size(); ++k) graph.poses[k] = second_frame * graph.poses[k];
  graph.fixed = {0, 2 * kLap};
  return graph;
}

Diagnosis Diagnosed(const PoseGraph& graph, const std::string& solver = "consensus",
                    Cost cost = Cost::kDecoupled) {
  return Diagnose(graph, {.solver = solver, .cost = cost}, BuiltInSolvers());
}

class DiagnosisInSpace : public testing::TestWithParam<Group> {};
INSTANTIATE_TEST_SUITE_P(Groups, DiagnosisInSpace, testing::Values(Group::kSe2, Group::kSe3));

TEST_P(DiagnosisInSpace, NamesASecondFix) {
  const PoseGraph graph = AsTwoRuns(CircleLaps(GetParam()), PlanarPose(6, -3, 1));
  for (const auto& [solver, false_loops] :
       {std::pair("consensus", 0), {"consensus", 4}, {"least-squares", 0}}) {
    const Diagnosis found = Diagnosed(WithFalseLoops(graph, false_loops), solver);
    EXPECT_THAT(found.conclusion, HasSubstr("second FIX, on pose 100")) << solver << false_loops;
    EXPECT_FALSE(found.clean_helps);
  }
}

TEST_P(DiagnosisInSpace, NamesInvertedLoops) {
  PoseGraph graph = CircleLaps(GetParam());
  for (Edge& edge : graph.edges) {
    if (!edge.trusted) std::swap(edge.from, edge.to);
  }
  for (const auto& [solver, false_loops] :
       {std::pair("consensus", 0), {"consensus", 4}, {"least-squares", 0}}) {
    const Diagnosis found = Diagnosed(WithFalseLoops(graph, false_loops), solver);
    EXPECT_THAT(found.conventions.text, HasSubstr("fit when inverted")) << solver << false_loops;
    EXPECT_FALSE(found.clean_helps);
  }
}

TEST_P(DiagnosisInSpace, BlamesFalseLoopsAloneAfterOneRobustSolve) {
  int solves = 0;
  SolverRegistry registry;
  AddBuiltInSolvers(registry);
  Solver counted = *registry.solvers.Find("consensus");
  counted.name = "counted";
  counted.solve = [&, solve = counted.solve](Workspace& workspace, const Options& options) {
    ++solves;
    return solve(workspace, options);
  };
  registry.solvers.Add(counted);
  for (const int count : {1, 10, 80}) {
    SCOPED_TRACE(count);
    const PoseGraph graph = AsTwoRuns(CircleLaps(GetParam(), count), Pose());
    solves = 0;
    const Diagnosis found =
        Diagnose(WithFalseLoops(graph, count, count), {.solver = "counted"}, registry);
    EXPECT_EQ(solves, 1);
    EXPECT_FALSE(found.misreading);
    EXPECT_THAT(found.conclusion, HasSubstr("at the false loops"));
    EXPECT_THAT(found.false_loops.text, HasSubstr("--clean"));
  }
}

TEST_P(DiagnosisInSpace, NamesASlip) {
  PoseGraph graph = CircleLaps(GetParam());
  graph.edges[70].measurement = graph.edges[70].measurement * PlanarPose(2, 1, 0.5);
  const Diagnosis found = Diagnosed(graph);
  EXPECT_THAT(found.conclusion, HasSubstr("the odometry edge 70 -> 71"));
  EXPECT_EQ(found.false_loops.grade, InspectVerdict::kFine);
}

TEST_P(DiagnosisInSpace, NamesFixesThatJump) {
  PoseGraph graph = WithFixes(CircleLaps(GetParam()), 0.5);
  for (const int k : {20, 21, 22, 23, 90}) graph.priors[k].measurement.translation.x() += 30;
  const Diagnosis found = Diagnosed(graph);
  EXPECT_THAT(found.conclusion, HasSubstr("the fixes of poses 20 to 23, 90."));
  ASSERT_EQ(found.suspects.priors.size(), 5);
  EXPECT_NEAR(found.suspects.priors[0].translation, 30, 2);
}

TEST_P(DiagnosisInSpace, NamesFixesThatAreTooTight) {
  for (const char* solver : {"consensus", "least-squares"}) {
    EXPECT_THAT(Diagnosed(WithFixes(CircleLaps(GetParam()), 0.005), solver).covariances.text,
                HasSubstr("priors (fixes) bend the map"))
        << solver;
    EXPECT_EQ(Diagnosed(WithFixes(CircleLaps(GetParam()), 0.5), solver).covariances.grade,
              InspectVerdict::kFine)
        << solver;
  }
}

TEST(Diagnosis, SeesMatricesOnHalfTheAngle) {
  const PoseGraph graph = WithFalseLoops(CircleLaps(Group::kSe3, 1, 2), 3);
  EXPECT_THAT(Diagnosed(graph).covariances.text, HasSubstr("--cost g2o"));
  EXPECT_EQ(Diagnosed(graph, "consensus", Cost::kG2o).covariances.grade, InspectVerdict::kFine);
  EXPECT_EQ(Diagnosed(CircleLaps(Group::kSe3)).covariances.grade, InspectVerdict::kFine);
  EXPECT_THAT(Diagnosed(CircleLaps(Group::kSe2, 1, 2)).covariances.text, Not(HasSubstr("--cost")));
}

TEST(Diagnosis, DoesNotVouchForSkippedRecords) {
  PoseGraph graph = CircleLaps(Group::kSe2);
  graph.has_vertex.assign(graph.size(), false);
  EXPECT_THAT(Diagnosed(graph).conclusion, HasSubstr("Nothing here bends"));
  EXPECT_THAT(Diagnose(graph, {}, BuiltInSolvers(), {.skipped_unknown = 2}).conclusion,
              AllOf(Not(HasSubstr("Nothing")), HasSubstr("2 skipped records")));
}

TEST(Diagnosis, ANoisyLoopIsNotFalse) {
  const PoseGraph graph = CircleLaps(Group::kSe2);
  Solution map = Solve(graph);
  map.weights.back() = kRejectedBelow;
  EXPECT_EQ(JudgeLoops(RankSuspects(graph, map, 1), map, "it").verdict.grade,
            InspectVerdict::kFine);
}

TEST(Diagnosis, JudgesCovariancesByClass) {
  const PoseGraph graph = CircleLaps(Group::kSe2);
  Solution map = Solve(graph);
  const KeptFit fit(graph, map, 1);
  const auto judged = [&](const NoiseEstimate& other) {
    map.noise = {{"odometry", false, 1, 100}, other};
    return JudgeCovariances(map, fit).verdict;
  };
  EXPECT_EQ(judged({"still loops", false, 0.01, 5000}).grade, InspectVerdict::kFine);
  EXPECT_EQ(judged({"far loops", true, 0.1, 2}).grade, InspectVerdict::kFine);
  EXPECT_THAT(judged({"far loops", true, 0.1, 100}).text,
              AllOf(HasSubstr("out of balance"), HasSubstr("far loops in rotation")));
  EXPECT_THAT(judged({"priors", false, 100, 100, true}).text,
              HasSubstr("priors (fixes) bend the map"));
}

TEST(Diagnosis, GivesABiasInMetresAndDegrees) {
  EXPECT_EQ(DescribeBias(Group::kSe2, {'b', Eigen::Vector3d(0.01, 0, std::numbers::pi / 360)}),
            "each step of robot b's odometry is off by 0.01 m in x, 0.5 degrees in heading");
}

}  // namespace
}  // namespace pgo
