#include "pgobench/metrics/statistics.h"

#include <cmath>

#include <gtest/gtest.h>

namespace pgo {
namespace {

TEST(Statistics, QuartilesInterpolateBetweenOrderStatistics) {
  const Estimate estimate = MedianWithQuartiles({7, 1, 4, 10});
  EXPECT_EQ(estimate.value, 5.5);
  EXPECT_EQ(estimate.low, 3.25);
  EXPECT_EQ(estimate.high, 7.75);
  EXPECT_TRUE(std::isnan(MedianWithQuartiles({}).value));
}

TEST(Statistics, InfiniteValuesRankLast) {
  const Estimate estimate = MedianWithQuartiles({1, kUnbounded, 2, kUnbounded, 3});
  EXPECT_EQ(estimate.value, 3);
  EXPECT_EQ(estimate.high, kUnbounded);
  EXPECT_EQ(MedianWithQuartiles({kUnbounded, kUnbounded}).value, kUnbounded);
}

// Student's sleep data: the extra hours of the second drug over the first.
TEST(Statistics, MeanIntervalMatchesThePairedTestOnStudentsData) {
  const std::vector<double> gains = {1.2, 2.4, 1.3, 1.3, 0, 1.0, 1.8, 0.8, 4.6, 1.4};
  const Estimate estimate = MeanWithInterval(gains);
  EXPECT_NEAR(estimate.value, 1.58, 1e-12);
  EXPECT_NEAR(estimate.low, 0.7001142, 1e-7);
  EXPECT_NEAR(estimate.high, 2.4598858, 1e-7);
}

TEST(Statistics, GeometricMeanNeedsPositiveValues) {
  const Estimate estimate = GeometricMeanOfGroups({{1}, {4}, {16}});
  EXPECT_NEAR(estimate.value, 4, 1e-12);
  EXPECT_NEAR(estimate.low * estimate.high, 16, 1e-9);
  EXPECT_TRUE(std::isnan(GeometricMeanOfGroups({{1}, {0}}).value));
}

Estimate RateOfLoneTrials(int successes, int trials) {
  Groups groups(trials, {0});
  std::fill_n(groups.begin(), successes, std::vector<double>{1});
  return RateOfGroups(groups);
}

// Wilson's ends are the rates from which the observed one lies exactly z standard errors away.
TEST(Statistics, WilsonEndsSolveTheScoreEquation) {
  for (const int successes : {1, 15, 81, 262}) {
    const Estimate rate = RateOfLoneTrials(successes, 263);
    for (const double end : {rate.low, rate.high}) {
      EXPECT_NEAR(std::abs(rate.value - end) / std::sqrt(end * (1 - end) / 263), 1.959964, 1e-6);
    }
  }
  EXPECT_EQ(RateOfLoneTrials(0, 20).low, 0);
  EXPECT_EQ(RateOfLoneTrials(20, 20).high, 1);
}

}  // namespace
}  // namespace pgo
