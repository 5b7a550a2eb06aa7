#include "pgobench/graph/io/trajectory.h"

#include <gmock/gmock.h>

#include "pgobench/graph/testing.h"

namespace pgo {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Trajectory Rows(const std::string& text, TrajectoryFormat format = TrajectoryFormat::kAuto) {
  return ParseTrajectory({"path.txt", text}, format);
}

TEST(Trajectory, EveryFormatSpellsTheSamePose) {
  using enum TrajectoryFormat;
  for (const auto& [text, format] : std::vector<std::pair<std::string, TrajectoryFormat>>{
           {"# time x y z qx qy qz qw\n1.5 1 2 3 0 0 0.6 0.8\n", kTum},
           {"\xEF\xBB\xBF"
            "1.5\t1  2 3 0 0 0.6 0.8 \r\n\r\n",
            kTum},
           {"My run\ntime,x,y,z,qx,qy,qz,qw\n\"1.5\", 1, 2, 3, 0, 0, 0.6, 0.8,\n,,,\n", kTum},
           {"1.5;1;2;3;0;0;0.6;0.8\n", kTum},
           {"0.28 -0.96 0 1 0.96 0.28 0 2 0 0 1 3\n", kKitti},
           {"1403636579758555392,1,2,3,0.8,0,0,0.6\n", kEuroc},
           {"#timestamp [ns],p_x,p_y,p_z,q_w,q_x,q_y,q_z\n1500000000,1,2,3,0.8,0,0,0.6\n", kEuroc},
           {"1500000000,1,2,3,0.8,0,0,0.6,0,0,0,0,0,0,0,0,0\n", kEuroc},
           {"1500000000,1,2,3,0.8,0,0,0.6,0,0,0,\n", kEuroc},
           {"1403636579758555392.000000 1 2 3 0 0 0.6 0.8\n", kTum},
           {"# t x y z qw qx qy qz\n1.5 1 2 3 0.8 0 0 0.6\n", kNamed},
           {"QZ,QW,Time (s),Z (m),Y (m),X (m),QX,QY,Note\n0.6,0.8,1.5,3,2,1,0,0,fine\n", kNamed},
           {"%time,field.header.stamp,field.header.frame_id,field.pose.position.x,field.pose."
            "position.y,"
            "field.pose.position.z,field.pose.orientation.x,field.pose.orientation.y,field.pose."
            "orientation.z,"
            "field.pose.orientation.w\n1403636579758555392,1403636579658555392,map,1,2,3,0,0,0.6,0."
            "8\n",
            kNamed},
           {"# columns: frame x y z w x y z\n1.5 1 2 3 0.8 0 0 0.6\n", kNamed},
           {"sec,east,north,up,qw,qx,qy,qz\ns,m,m,m,,,,\n1.5,1,2,3,0.8,0,0,0.6\n", kNamed},
           {"# a graph\nFIX 4\nVERTEX_SE3:QUAT 4 1 2 3 0 0 0.6 0.8\n", kGraph}}) {
    const Trajectory trajectory = Rows(text);
    EXPECT_EQ(trajectory.format, format) << text;
    ASSERT_EQ(trajectory.poses.size(), 1) << text;
    EXPECT_EQ(trajectory.poses[0].translation, Eigen::Vector3d(1, 2, 3)) << text;
    EXPECT_NEAR(Yaw(trajectory.poses[0].rotation), 2 * std::atan2(0.6, 0.8), 1e-12) << text;
  }
  EXPECT_THAT(Rows("1500000000,1,2,3,0.8,0,0,0.6\n", kEuroc).times, ElementsAre(1.5));
  EXPECT_THAT(Rows("1403636579500000000 1 2 3 0 0 0 1\n").times,
              ElementsAre(testing::DoubleEq(1403636579.5)));
  EXPECT_NEAR(Yaw(Rows("7, 1, 2, 0.5\n", kTimePlanar).poses[0].rotation), 0.5, 1e-15);
}

TEST(Trajectory, ReadsPositionsAlone) {
  using enum TrajectoryFormat;
  for (const auto& [text, format] : std::vector<std::pair<std::string, TrajectoryFormat>>{
           {"# time x y z\n1.5 1 2 3\n", kAuto},
           {"#timestamp [ns],p_RS_R_x [m],p_RS_R_y [m],p_RS_R_z [m]\n1500000000,1,2,3\n", kAuto},
           {"z,satellites,y,x,time\n3,9,2,1,1.5\n", kAuto},
           {"1.5 1 2 3 0 0 0 0\n", kAuto},
           {"1.5 1 2 3\n", kPositions},
           {"1.5 1 2 3 0.02 0.02 0.05\n", kPositions}}) {
    const Trajectory trajectory = Rows(text, format);
    EXPECT_FALSE(trajectory.has_orientations) << text;
    EXPECT_EQ(trajectory.poses.at(0).translation, Eigen::Vector3d(1, 2, 3)) << text;
    EXPECT_THAT(trajectory.times, ElementsAre(1.5)) << text;
  }
  EXPECT_EQ(Rows("1 2 3\n", kPositions).poses.at(0).translation, Eigen::Vector3d(1, 2, 3));
}

TEST(Trajectory, AFileOfTimesKeepsItsDigits) {
  for (const char* text : {"1403636580050000001\n", "# timestamp [ns]\n1403636580050000001\n",
                           "1403636580.050000001\n"}) {
    Trajectory stamped = ParseTimes({"times.txt", text}, 1);
    stamped.poses.resize(1);
    EXPECT_THAT(stamped.times, ElementsAre(testing::DoubleEq(1403636580.05)));
    EXPECT_THAT(FormatTrajectory(stamped, TrajectoryFormat::kTum),
                testing::StartsWith("1403636580.050000001 "));
    EXPECT_THAT(FormatTrajectory(stamped, TrajectoryFormat::kEuroc),
                HasSubstr("\n1403636580050000001,"));
  }
  EXPECT_THAT(ParseTimes({"times.txt", "time [ms]\n1500\n"}, 1).times, ElementsAre(1.5));
}

TEST(Trajectory, RefusesWithLineAndCause) {
  const std::string good = "1 0 0 0 0 0 0 1\n";
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {good + "2 0 0 0 0 0", "line 2: 6 columns"},
           {good + "2 0 nan 0 0 0 0 1", "line 2: field 3"},
           {good + "2 0 0 0 0 0 0 0", "line 2: the quaternion"},
           {"0 0 0 0 0 0 0 0\n" + good, "line 2: this row has a quaternion"},
           {"1,0,0,0,0,0,0,1\n#N/A,0,0,0,0,0,0,1\n", "line 2: field 1"},
           {"0,0,0,0,0,0,0,1,0,0,0\n", "add a heading"},
           {"1,5 0,1 0 0 0 0 0 1\n", "comma"},
           {"1,5;0,1;0;0;0;0;0;1\n", "comma"},
           {"1,0,,0,0,0,0,1\n", "line 1: field 3"},
           {"x1 0 0 0 0 0 0 1\n" + good, "line 1: field 1"},
           {"1 2 3 4\n", "time-planar"},
           {"50000000000,0,0,0,1,0,0,0\n", "name the format"},
           {"1 0 0 0 1 0 0 0 1 5 6 7\n", "not a rotation"},
           {"EDGE_SE2 0 1 1 0 0\n", "no vertices"},
           {"# empty\n", "no poses"}}) {
    const std::string& rows = text;
    EXPECT_THAT([&] { Rows(rows); }, testing::ThrowsMessage<InputError>(HasSubstr(cause))) << text;
  }
}

TEST(Trajectory, SortsByTimeAndSaysSo) {
  const Trajectory trajectory = Rows("2.5 2 0 0 0 0 0 1\n1 1 0 0 0 0 0 1\n");
  EXPECT_THAT(trajectory.times, ElementsAre(1, 2.5));
  EXPECT_EQ(trajectory.poses[0].translation.x(), 1);
  EXPECT_TRUE(trajectory.ids.empty());
  EXPECT_THAT(trajectory.notices, ElementsAre(HasSubstr("sorted")));
}

TEST(Trajectory, ReadsBackWhatItWrites) {
  Trajectory written{.poses = test::RandomGraph({}).poses};
  for (int k = 0; k < written.poses.size(); ++k) written.times.push_back(1403636579.75 + 0.05 * k);
  for (const char* name : {"a.tum", "a.kitti", "a.CSV"}) {
    const Trajectory back = Rows(FormatTrajectory(written, FormatOfExtension(name)));
    EXPECT_EQ(back.format, FormatOfExtension(name));
    EXPECT_LT(test::LargestDifference(back.poses, written.poses), 1e-12);
    for (std::size_t k = 0; k < back.times.size(); ++k)
      EXPECT_NEAR(back.times[k], written.times[k], 1e-6);
  }
  EXPECT_THROW(FormatOfExtension("a.txt"), InputError);
}

TEST(Trajectory, KeepsEveryDigitOfAKey) {
  const PoseId key = PoseId{'a'} << 56;
  const Trajectory written{.poses = Poses(2), .ids = {key, key + 1}};
  EXPECT_EQ(Rows(FormatTrajectory(written, TrajectoryFormat::kTum)).ids, written.ids);
}

}  // namespace
}  // namespace pgo
