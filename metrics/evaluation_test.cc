#include "pgobench/metrics/evaluation.h"

#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "pgobench/graph/testing.h"

namespace pgo {
namespace {

// A smooth flight that does not repeat, or with `tilt` 0 a drive, facing the way it goes.
Trajectory Flight(double period, double start = 0, double tilt = 0.3, double seconds = 60) {
  const auto position = [&](double t) {
    return Eigen::Vector3d(20 * std::sin(0.13 * t) + 3 * std::sin(0.41 * t) + t,
                           15 * std::cos(0.17 * t + 1), 5 * tilt * std::sin(0.23 * t));
  };
  Trajectory flight{.format = TrajectoryFormat::kTum};
  for (int k = 0; k * period < seconds; ++k) {
    const double t = start + k * period;
    const Eigen::Vector3d ahead = position(t + 1e-3) - position(t);
    flight.times.push_back(1.4e9 + t);
    flight.poses.push_back({FromEuler(tilt * std::sin(0.5 * t), tilt * std::cos(0.37 * t),
                                      std::atan2(ahead.y(), ahead.x())),
                            position(t)});
  }
  return flight;
}

// What a sensor with this mounting reports, in a world of its own, with this noise in each step.
Trajectory Sensed(Trajectory truth, const Pose& mounting, double scale = 1, double noise = 0,
                  unsigned seed = 1) {
  std::mt19937 engine(seed);
  const Poses body = truth.poses;
  Pose pose{FromEuler(0.3, -0.2, 1), {5, 6, 7}};
  for (std::size_t k = 0; k < body.size(); ++k) {
    if (k > 0) pose = pose * Between(body[k - 1] * mounting, body[k] * mounting);
    if (noise > 0) pose = pose * test::RandomPose(Group::kSe3, noise, engine);
    truth.poses[k] = {pose.rotation, scale * pose.translation};
  }
  return truth;
}

Evaluation EvaluatedWith(const Trajectory& estimate, const Trajectory& reference,
                         const std::string& settings = "") {
  Options options(EvaluationOptionSpecs());
  for (const std::string& word : SplitWords(settings))
    options.Parse(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
  return Evaluate(estimate, reference, options);
}

std::string CausesOf(const Evaluation& evaluation) {
  std::string causes;
  for (const Disagreement& each : evaluation.withheld) causes += each.cause;
  return causes;
}

TEST(Evaluation, RecoversAnyMountingAndScale) {
  const Trajectory truth = Flight(0.2);
  std::mt19937 engine(1);
  for (int trial = 0; trial < 10; ++trial) {
    const Pose mounting = test::RandomPose(Group::kSe3, 1, engine);
    const double scale = trial % 2 == 0 ? 1 : 0.1 * trial;
    const Trajectory estimate = Sensed(truth, mounting, scale);
    const Evaluation plain = EvaluatedWith(estimate, truth);
    EXPECT_EQ(CausesOf(plain), "body-turn");
    EXPECT_TRUE(std::isnan(plain.ate_translation.rmse));
    const Evaluation fitted = EvaluatedWith(
        estimate, truth,
        std::string("body_turn=fit lever_arm=fit align=") + (scale == 1 ? "se" : "sim"));
    EXPECT_EQ(CausesOf(fitted), "");
    EXPECT_LT(Log(Group::kSe3, Between(fitted.mounting, mounting)).norm(), 1e-5);
    EXPECT_LT(fitted.ate_translation.max + fitted.ate_rotation.max + fitted.rpe_translation.max,
              1e-5);
  }
}

TEST(Evaluation, DriftIsNeitherBlamedOnAConventionNorFittedAway) {
  for (unsigned seed = 1; seed <= 24; ++seed) {
    const Trajectory truth = Flight(seed % 2 == 0 ? 0.1 : 2, seed, seed % 4 < 2 ? 0 : 0.3);
    const Trajectory estimate =
        Sensed(truth, {}, 1 + 0.005 * seed, 1e-4 * std::pow(1.4, seed), seed);
    EXPECT_EQ(CausesOf(EvaluatedWith(estimate, truth)), "") << seed;
  }
  const Trajectory truth = Flight(0.1);
  const Trajectory drifting = Sensed(truth, {}, 1, 0.002);
  const double ate = EvaluatedWith(drifting, truth).ate_translation.rmse;
  EXPECT_GT(ate, 0.1);
  EXPECT_NEAR(EvaluatedWith(drifting, truth, "body_turn=fit lever_arm=fit").ate_translation.rmse,
              ate, 0.02 * ate);
}

TEST(Evaluation, NamesEachConventionThroughNoise) {
  const Trajectory truth = Flight(0.1, 0, 0);
  const auto noisy = [&](const Pose& mounting, double scale = 1) {
    return Sensed(truth, mounting, scale, 5e-4);
  };
  const auto check = [&](const Trajectory& estimate, const char* cause, const char* remedy) {
    EXPECT_EQ(CausesOf(EvaluatedWith(estimate, truth)), cause);
    EXPECT_EQ(CausesOf(EvaluatedWith(estimate, truth, "as_given=true")), "") << cause;
    if (remedy == nullptr) return;
    const Evaluation mended = EvaluatedWith(estimate, truth, remedy);
    EXPECT_EQ(CausesOf(mended), "") << cause;
    EXPECT_LT(mended.rpe_translation.rmse, 0.003) << cause;
  };
  check(noisy({FromEuler(M_PI, 0, 0)}), "body-turn", "body_turn=180,0,0");
  check(noisy({Rotation(0.5, -0.5, 0.5, -0.5)}), "body-turn", "body_turn=-0.5,0.5,-0.5,0.5");
  check(noisy({.translation = {1.5, 0, 0}}), "lever-arm", "lever_arm=1.5,0,0");
  check(noisy({}, 3), "scale", "align=sim");
  EXPECT_EQ(CausesOf(EvaluatedWith(noisy({FromEuler(0, 0, 1)}), truth, "body_turn=0,0,-57.3")),
            "body-turn");
  Trajectory changed = noisy({});
  for (Pose& pose : changed.poses) pose = Inverse(pose);
  check(changed, "inverted", "invert_estimate=true");
  changed = noisy({});
  for (double& time : changed.times) time += 2;
  check(changed, "clock", "time_offset=fit");
  changed = noisy({});
  for (Pose& pose : changed.poses) {
    const Rotation q = pose.rotation;
    pose.rotation.coeffs() << q.w(), q.x(), q.y(), q.z();
  }
  check(changed, "quaternion-order", nullptr);
}

TEST(Evaluation, FindsAClockOffsetBetweenDifferentRatesAndFrames) {
  const Trajectory truth = Flight(0.01, 0, 0.3, 120);
  std::mt19937 engine(2);
  for (const double offset : {-1.4e9, -0.033, 12.3456}) {
    Trajectory estimate =
        Sensed(Flight(0.1, 31.004), {test::RandomPose(Group::kSe3, 1, engine).rotation}, 0.3, 1e-4);
    for (double& time : estimate.times) time += offset;
    EXPECT_NEAR(EvaluatedWith(estimate, truth, "time_offset=fit").time_offset, -offset, 2e-3);
    EXPECT_NEAR(EvaluatedWith(truth, estimate, "time_offset=fit").time_offset, offset, 2e-3);
  }
  Trajectory circle = truth;
  for (int k = 0; k < circle.poses.size(); ++k)
    circle.poses[k] = PlanarPose(std::sin(0.01 * k), -std::cos(0.01 * k), 0.01 * k);
  EXPECT_THROW(EvaluatedWith(circle, circle, "time_offset=fit"), InputError);
}

TEST(Evaluation, InterpolatesButNotAcrossADropout) {
  Trajectory truth = Flight(0.05);
  truth.times.erase(truth.times.begin() + 200, truth.times.begin() + 400);
  truth.poses.erase(truth.poses.begin() + 200, truth.poses.begin() + 400);
  const Evaluation result = EvaluatedWith(Flight(1, 0.525), truth, "interpolate=true");
  EXPECT_EQ(result.matched, 50);
  // A chord's sag is at most acceleration · period² / 8, and the acceleration is under 1 m/s².
  EXPECT_LT(result.ate_translation.max, 0.05 * 0.05 / 8);
  EXPECT_EQ(EvaluatedWith(Flight(1, 0.525), truth, "max_gap=11").matched, 60);
}

TEST(Evaluation, APrismGivesTheAteAndItsLeverArm) {
  Trajectory prism = Flight(0.2);
  const Trajectory estimate = Sensed(prism, {.translation = {0.3, -0.2, 0.5}});
  for (Pose& pose : prism.poses) pose.rotation.setIdentity();
  const Evaluation result = EvaluatedWith(estimate, prism, "lever_arm=fit");
  EXPECT_EQ(CausesOf(result), "no-orientations");
  EXPECT_LT((result.mounting.translation - Eigen::Vector3d(0.3, -0.2, 0.5)).norm(), 1e-5);
  EXPECT_LT(result.ate_translation.max, 1e-5);
  EXPECT_TRUE(std::isnan(result.rpe_translation.rmse) && std::isnan(result.ate_rotation.rmse));
}

TEST(Evaluation, AStraightReferenceReallyNeverTurns) {
  Trajectory corridor = Flight(1);
  for (int k = 0; k < corridor.poses.size(); ++k) corridor.poses[k] = PlanarPose(k, 0, 0);
  EXPECT_EQ(CausesOf(EvaluatedWith(Sensed(corridor, {}, 1, 0.01), corridor)), "");
}

}  // namespace
}  // namespace pgo
