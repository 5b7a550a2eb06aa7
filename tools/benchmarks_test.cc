// The quick forms of the two robustness benchmarks, as a user runs them.

#include <gmock/gmock.h>

#include "pgobench/graph/testing.h"
#include "pgobench/tools/testing.h"

namespace pgo {
namespace {

using testing::ContainsRegex;

class QuickBenchmark : public testing::Test {
 protected:
  void SetUp() override { setenv("PGOBENCH_OFFLINE", "1", 1); }

  test::CommandResult RunQuickly(const std::string& name) const {
    return test::RunPgobench({"run", name, "--quick", "--jobs", "1", "--out", folder_ / "run"});
  }

  test::ScratchFolder folder_;
};

TEST_F(QuickBenchmark, FaultsTellRobustBackEndsFromLeastSquares) {
  const auto result = RunQuickly("faults");
  ASSERT_EQ(result.status, 0) << result.err;
  const std::string board = folder_.Read("run/leaderboard.md");
  EXPECT_THAT(board, ContainsRegex("\\| least-squares \\| chordal \\| 0%"));
  // It rejects the false loops, parked or not, and can doubt neither a slip nor a fix.
  EXPECT_THAT(board, ContainsRegex("\\| gnc:threshold=100 \\| odometry \\| \\**67%"));
}

TEST_F(QuickBenchmark, RealMapsHaveAnOracleFromTheirLabels) {
  if (!test::DataFile("cosmo-bench")) GTEST_SKIP() << "needs PGOBENCH_DATA";
  const auto result = RunQuickly("real-maps");
  ASSERT_EQ(result.status, 0) << result.err;
  // Where no loop is false, the oracle is least squares itself. Where some are, it is far better.
  EXPECT_THAT(folder_.Read("run/sound.md"),
              ContainsRegex("\\| least-squares \\| \\**1.00\\** \\| \\**1.00\\** \\|"));
  EXPECT_THAT(folder_.Read("run/cosmo.md"), ContainsRegex("\\| least-squares \\| [0-9]{2}\\."));
}

}  // namespace
}  // namespace pgo
