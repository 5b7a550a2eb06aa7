#include "pgobench/metrics/metric.h"

#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

#include "pgobench/metrics/outcome.h"

namespace pgo {
namespace {

// The corners of a square with an RMS radius of √2, three odometry edges, and four loops of which
// the last two are false, each by one metre.
class TrialMetrics : public testing::Test {
 protected:
  TrialMetrics() {
    AddBuiltInMetrics(registry_);
    for (const auto& [from, to] :
         {std::pair{0, 1}, {1, 2}, {2, 3}, {3, 0}, {0, 2}, {1, 3}, {2, 0}}) {
      const Pose error = PlanarPose(is_false_[graph_.edges.size()] ? 1 : 0, 0, 0);
      graph_.edges.push_back(
          {from, to, Between(poses_[from], poses_[to]) * error, Information::Identity(3)});
    }
    MarkOdometry(&graph_);
  }

  double Score(const std::string& spec) const {
    const auto [metric, options] = registry_.metrics.Configure(spec);
    const auto optimum = [&]() -> const Reference& { return optimum_; };
    return metric->score({graph_,
                          is_false_,
                          truth_,
                          optimum,
                          Cost::kDecoupled,
                          graph_.poses,
                          poses_,
                          weights_,
                          {{"phase.order", 0.5}, {"conflicts", 2}},
                          prior_is_false_,
                          prior_weights_},
                         options);
  }

  void Inflate(double factor) {
    for (Pose& pose : poses_) pose.translation *= factor;
  }

  MetricRegistry registry_;
  Poses poses_ = {PlanarPose(1, 1, 0), PlanarPose(-1, 1, 0), PlanarPose(-1, -1, 0),
                  PlanarPose(1, -1, 0)};
  PoseGraph graph_ = MakeGraph(Group::kSe2, poses_);
  Reference truth_ = Reference::Whole(poses_);
  Reference optimum_ = truth_;
  std::vector<bool> is_false_ = {false, false, false, false, false, true, true};
  std::vector<double> weights_ = {1, 1, 1, 0.1, 0.2, 0, 0.25};
  std::vector<bool> prior_is_false_;
  std::vector<double> prior_weights_;
};

TEST_F(TrialMetrics, AteForgivesARigidMotionOnlyWhenAligned) {
  for (Pose& pose : poses_) pose = PlanarPose(3, 4, 0) * pose;
  EXPECT_NEAR(Score("ate"), 0, 1e-12);
  EXPECT_NEAR(Score("ate:align=none"), 5, 1e-12);
  EXPECT_NEAR(Score("ate_start:align=none"), 0, 1e-12);
}

TEST_F(TrialMetrics, ErrorsAreAgainstTheOptimumOnlyWithoutTruth) {
  Inflate(2);
  optimum_ = Reference::Whole(poses_);
  EXPECT_NEAR(Score("ate"), std::sqrt(2), 1e-12);
  EXPECT_NEAR(Score("ate:against=optimum"), 0, 1e-12);
  truth_ = {};
  EXPECT_NEAR(Score("ate"), 0, 1e-12);
}

TEST_F(TrialMetrics, RpeUsesFramesOrTrueEdges) {
  Inflate(1.5);  // Each side is off by 1, and each diagonal by √2.
  EXPECT_NEAR(Score("rpe"), 1, 1e-12);
  EXPECT_NEAR(Score("rpe:pairs=edges,statistic=mean_square"), (4 * 1 + 2) / 5.0, 1e-12);
  poses_[3].rotation = FromEuler(0, 0, std::numbers::pi / 6);
  EXPECT_NEAR(Score("rpe_rotation:statistic=max"), 30, 1e-9);
}

TEST_F(TrialMetrics, PartialTruthScoresOnlyItsPoses) {
  truth_ = {{0, 2}, {poses_[0], poses_[2]}};
  poses_[1].translation.x() += 9;
  EXPECT_NEAR(Score("ate"), 0, 1e-12);
  EXPECT_NEAR(Score("rpe:pairs=edges"), 0, 1e-12);
}

TEST_F(TrialMetrics, SuccessIsHalfAPercentOfTheRadius) {
  Inflate(1.0049);
  EXPECT_EQ(Score("success"), 1);
  Inflate(1.0002);
  EXPECT_EQ(Score("success"), 0);
  EXPECT_EQ(Score("success:tolerance=0.01"), 1);
  EXPECT_EQ(Score("success:tolerance=0,metres=0.1"), 1);
}

TEST_F(TrialMetrics, ARejectedLoopIsThePositive) {
  EXPECT_DOUBLE_EQ(Score("precision"), 1.0 / 3);
  EXPECT_DOUBLE_EQ(Score("recall"), 0.5);
  EXPECT_DOUBLE_EQ(Score("f1"), 0.4);
  EXPECT_EQ(Score("recall:threshold=0.5"), 1);
  EXPECT_EQ(Score("max_false_weight"), 0.25);
  EXPECT_EQ(Score("min_true_weight"), 0.1);
}

TEST_F(TrialMetrics, WhatATrialDoesNotDefineIsEmpty) {
  EXPECT_TRUE(std::isnan(Score("precision:threshold=0")));
  EXPECT_TRUE(std::isnan(Score("certified")));
  is_false_.clear();
  for (const char* name : {"precision", "recall", "f1", "min_true_weight", "cost:edges=true"}) {
    EXPECT_TRUE(std::isnan(Score(name))) << name;
  }
  EXPECT_EQ(Score("rejected"), 3);
}

TEST_F(TrialMetrics, CostCountsTheChosenEdgesInFull) {
  EXPECT_NEAR(Score("cost"), 1, 1e-12);
  EXPECT_NEAR(Score("cost:edges=all,scale=0.25"), 0.5, 1e-12);
  EXPECT_NEAR(Score("cost:edges=true"), 0, 1e-12);
  EXPECT_NEAR(Score("cost_initial"), 2, 1e-12);
  EXPECT_NEAR(Score("gap"), 2, 1e-12);  // Rejecting loops does not bring a trial nearer the lowest.
}

TEST_F(TrialMetrics, LowestIsRelativeToTheGroup) {
  const auto [lowest, options] = registry_.metrics.Configure("lowest");
  const std::vector<double> costs = {1000, 1000.0009, 1000.0011};
  EXPECT_EQ(lowest->within_group(costs[1], costs, options), 1);
  EXPECT_EQ(lowest->within_group(costs[2], costs, options), 0);
  EXPECT_EQ(lowest->within_group(1e-25, std::vector<double>{0, 1e-25}, options), 1);
}

TEST_F(TrialMetrics, ReportedFiguresAreFoundByName) {
  EXPECT_EQ(Score("phase:name=order"), 0.5);
  EXPECT_EQ(Score("conflict"), 1);
}

TEST_F(TrialMetrics, AKeptLoopIsThePositiveAndRejectingAllWinsNothing) {
  weights_ = {1, 1, 1, 1, 1, 0, 1};
  EXPECT_DOUBLE_EQ(Score("kept_precision"), 2.0 / 3);
  EXPECT_DOUBLE_EQ(Score("kept_recall"), 1);
  EXPECT_DOUBLE_EQ(Score("kept_f1"), 0.8);
  // Pearson's correlation of the labels (0, 0, 1, 1) and the verdicts (0, 0, 1, 0).
  EXPECT_DOUBLE_EQ(Score("mcc"), 1 / std::sqrt(3));
  weights_ = {1, 1, 1, 0, 0, 0, 0};
  EXPECT_EQ(Score("recall"), 1);
  EXPECT_EQ(Score("kept_f1"), 0);
  EXPECT_EQ(Score("mcc"), 0);
}

TEST_F(TrialMetrics, VerdictsOnOdometryAndPriorsCount) {
  is_false_[1] = true;
  weights_ = {0, 0, 1, 1, 1, 1, 1};
  for (const double error : {0, 2, 3}) {
    graph_.priors.push_back({0, PlanarPose(1 + error, 1, 0), Information::Identity(3)});
  }
  prior_is_false_ = {false, true, true};
  prior_weights_ = {1, 1, 0};
  EXPECT_EQ(Score("precision:of=odometry"), 0.5);
  EXPECT_EQ(Score("recall:of=odometry"), 1);
  EXPECT_EQ(Score("recall:of=priors"), 0.5);
  EXPECT_EQ(Score("recall:of=loops"), 0);
  EXPECT_EQ(Score("recall"), 0.4);
  EXPECT_NEAR(Score("cost"), 2 + 4, 1e-12);
  EXPECT_NEAR(Score("cost:edges=true"), 0, 1e-12);
}

TEST_F(TrialMetrics, ErrorsAreSetOverTheOraclesAndTheOdometrys) {
  EXPECT_TRUE(std::isnan(Score("over_oracle")));
  Inflate(1.1);
  optimum_ = Reference::Whole(poses_);
  Inflate(1.2 / 1.1);
  for (Edge& edge : graph_.edges) edge.measurement.translation *= 1.8;
  EXPECT_NEAR(Score("ate_oracle"), 0.1 * std::sqrt(2), 1e-12);
  EXPECT_NEAR(Score("over_oracle"), 2, 1e-12);
  EXPECT_NEAR(Score("over_odometry"), 0.25, 1e-12);
  EXPECT_EQ(Score("near_oracle"), 0);
  EXPECT_EQ(Score("near_oracle:factor=2.1"), 1);
  EXPECT_EQ(Score("near_oracle:or_conflict=true"), 1);
}

TEST_F(TrialMetrics, EachRobotHasItsOwnError) {
  constexpr PoseId kA = PoseId{'a'} << 56;
  constexpr PoseId kB = PoseId{'b'} << 56;
  graph_.ids = {kA, kA + 1, kB, kB + 1};
  for (const int pose : {2, 3}) poses_[pose].translation.x() += 2;
  EXPECT_NEAR(Score("ate:align=none,robot=a"), 0, 1e-12);
  EXPECT_NEAR(Score("ate:align=none,robot=b"), 2, 1e-12);
  EXPECT_NEAR(Score("ate:align=none,robot=worst"), 2, 1e-12);
  EXPECT_NEAR(Score("ate:pieces=robots"), 0, 1e-12);
  EXPECT_NEAR(Score("rpe"), 0, 1e-12);
  EXPECT_TRUE(std::isnan(Score("ate:robot=c")));
}

TEST_F(TrialMetrics, OnlyPiecesThatNoTrueFactorJoinsAreAlignedApart) {
  for (const int pose : {2, 3}) poses_[pose] = PlanarPose(7, 0, 1) * poses_[pose];
  weights_ = {1, 0, 1, 0, 0, 0, 0};
  EXPECT_GT(Score("ate"), 1);
  EXPECT_NEAR(Score("ate:pieces=kept"), 0, 1e-12);
  EXPECT_EQ(Score("piece_count"), 2);
  EXPECT_EQ(Score("largest_piece"), 0.5);
  is_false_ = {false, true, false, true, true, true, true};
  EXPECT_NEAR(Score("ate"), 0, 1e-12);
  EXPECT_EQ(Score("success"), 1);
  EXPECT_GT(Score("ate:pieces=whole"), 1);
  graph_.fixed = {0, 3};
  EXPECT_GT(Score("ate"), 1);
  graph_.fixed.clear();
  weights_.assign(7, 0);
  EXPECT_TRUE(std::isnan(Score("ate:pieces=kept")));
}

}  // namespace
}  // namespace pgo
