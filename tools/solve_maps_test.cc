// solve and inspect on the sample maps, each of which has one fault of a real front-end.
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "pgobench/graph/io/read_graph.h"
#include "pgobench/graph/io/trajectory.h"
#include "pgobench/graph/testing.h"
#include "pgobench/metrics/trajectory_error.h"
#include "pgobench/tools/testing.h"

namespace pgo {
namespace {

using testing::HasSubstr;
using testing::Not;

class SampleMaps : public testing::Test {
 protected:
  void SetUp() override {
    if (!test::DataFile("../cases/maps")) GTEST_SKIP() << "no sample files beside PGOBENCH_DATA";
  }

  static std::string Path(const std::string& name) {
    return test::DataFile("../cases/" + name + ".g2o").value();
  }

  static std::string Output(const Strings& arguments) {
    const test::CommandResult result = test::RunPgobench(arguments);
    EXPECT_EQ(result.status, 0) << result.err;
    return result.out;
  }

  static nlohmann::json Report(const std::string& command, const std::string& name) {
    return nlohmann::json::parse(Output({command, Path(name), "--json"}));
  }

  static std::string Conclusion(const std::string& name) {
    return Report("inspect", name)["conclusion"];
  }
};

TEST_F(SampleMaps, SolveEndsNearTheTruth) {
  for (const auto& [name, metres] : {std::pair<std::string, double>("lidar_return", 0.1),
                                     {"parked", 0.2},
                                     {"heading_bias", 0.35},
                                     {"one_lap_tight", 0.03},
                                     {"odometry_slip", 0.1},
                                     {"unordered_scans", 0.02},
                                     {"gps_jump", 0.2},
                                     {"slid_loops", 0.05},
                                     {"graded_noise", 0.005}}) {
    const std::string solved = Output({"solve", Path("maps/" + name), "--out", "-"});
    EXPECT_LT(Ate(ParseGraph({{name, solved}}).graph.poses,
                  ReadTrajectory(Path("maps/" + name + ".truth")).poses),
              metres)
        << name;
  }
}

TEST_F(SampleMaps, TheFalseOdometryEdgeIsNamed) {
  for (const auto& [name, edge] :
       {std::pair("maps/odometry_slip", "40 -> 41"), {"maps/unordered_scans", "4 -> 5"}}) {
    EXPECT_THAT(Conclusion(name), HasSubstr(std::string("the odometry edge ") + edge + "."));
    EXPECT_THAT(Output({"solve", Path(name)}), HasSubstr(edge));
  }
}

TEST_F(SampleMaps, TheFalseFixesAreNamed) {
  EXPECT_THAT(Conclusion("maps/gps_jump"), HasSubstr("the fixes of poses 10 to 14."));
  EXPECT_EQ(Report("solve", "maps/gps_jump")["rejected_priors"].size(), 5);
}

TEST_F(SampleMaps, TrueFactorsAreNotCalledFalse) {
  for (const std::string name : {"graded_noise", "lidar_return", "parked", "heading_bias",
                                 "one_lap_tight", "gps_too_tight"}) {
    const nlohmann::json report = Report("inspect", "maps/" + name);
    for (const char* key : {"rejected_loops", "rejected_odometry", "rejected_priors"})
      EXPECT_EQ(report[key], 0) << name << ' ' << key;
    EXPECT_THAT(report.dump(), Not(HasSubstr("--clean"))) << name;
  }
}

TEST_F(SampleMaps, TightFixesBendTheMap) {
  const nlohmann::json report = Report("inspect", "maps/gps_too_tight");
  EXPECT_THAT(report["verdicts"]["covariances"].dump(), HasSubstr("(fixes) bend the map"));
  EXPECT_THAT(report["conclusion"].dump(), HasSubstr("covariances of the priors"));
}

TEST_F(SampleMaps, TheBiasIsNamed) {
  EXPECT_THAT(Conclusion("maps/heading_bias"), HasSubstr("the bias of the odometry"));
  EXPECT_THAT(Output({"solve", Path("maps/heading_bias")}), HasSubstr("degrees in heading"));
  EXPECT_EQ(Report("solve", "maps/heading_bias")["biases"].size(), 1);
}

TEST_F(SampleMaps, MisreadingsAreNamedAndNotCleaned) {
  for (const auto& [name, cause] : {std::pair("maps/two_sessions_fixed", "FIX, on pose 10000"),
                                    {"maps/inverted_loops", "fit when inverted"}}) {
    const nlohmann::json report = Report("inspect", name);
    EXPECT_THAT(report["conclusion"].dump(), HasSubstr(cause));
    EXPECT_THAT(report.dump(), Not(HasSubstr("--clean")));
  }
}

TEST_F(SampleMaps, TheConventionOfG2oIsNamed) {
  EXPECT_THAT(Conclusion("records/g2o_noise"), HasSubstr("--cost g2o"));
}

TEST_F(SampleMaps, SkippedLandmarksAreNotVouchedFor) {
  EXPECT_THAT(Conclusion("records/landmarks"),
              testing::AllOf(HasSubstr("skipped records"), Not(HasSubstr("Nothing"))));
}

}  // namespace
}  // namespace pgo
