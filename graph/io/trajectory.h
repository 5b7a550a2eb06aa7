// Trajectory files. docs/formats.md describes each format.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pgobench/graph/io/text.h"
#include "pgobench/graph/pose_graph.h"

namespace pgo {

enum class TrajectoryFormat {
  kAuto,        // Told from the content.
  kTum,         // time x y z qx qy qz qw
  kKitti,       // The 12 entries of [R t], row by row.
  kEuroc,       // nanoseconds,x,y,z,qw,qx,qy,qz,...
  kGraph,       // The vertices of a graph file.
  kPlanar,      // x y theta
  kTimePlanar,  // time x y theta, where the time may be an id.
  kNamed,       // Any order of time, x y z and qx qy qz qw among other columns, under a heading.
  kTumWFirst,   // time x y z qw qx qy qz
  kPositions,   // time x y z, or x y z, or those among other columns under a heading.
};
// "auto", "tum", "kitti", "euroc", "graph", "planar", "time-planar", "named", "tum-w-first",
// "positions", in the enum's order.
const Strings& TrajectoryFormatNames();
TrajectoryFormat ParseTrajectoryFormat(std::string_view name);  // Throws InputError.

struct Trajectory {
  Poses poses;                // In the order of time or id, if there is one; else the file's.
  std::vector<double> times;  // Seconds. Empty if the format has none.
  std::vector<PoseId> ids;    // A graph's ids, or times that are all whole numbers; else empty.
  TrajectoryFormat format = TrajectoryFormat::kAuto;  // As read.
  Strings notices;                                    // For the user: show them.
  bool has_orientations = true;                       // If not, each is the identity.
  // The times again, where a file of times gave them: a double has no room for nineteen digits.
  std::vector<std::int64_t> nanoseconds;
};

// A JRL file holds two trajectories: its initial values, and its ground truth as a reference.
enum class TrajectoryRole { kEstimate, kReference };

// Both throw InputError with file, line and cause.
Trajectory ReadTrajectory(const std::filesystem::path& path,
                          TrajectoryFormat format = TrajectoryFormat::kAuto,
                          TrajectoryRole role = TrajectoryRole::kEstimate);
Trajectory ParseTrajectory(TextFile file, TrajectoryFormat format = TrajectoryFormat::kAuto,
                           TrajectoryRole role = TrajectoryRole::kEstimate);

// For formats that have no times: a file with one on each line, in the units that a trajectory's
// may have. They must not fall, and there must be one for each of `poses`. Gives a trajectory with
// times and no poses. Throws InputError.
Trajectory ReadTimes(const std::filesystem::path& path, std::size_t poses);
Trajectory ParseTimes(const TextFile& file, std::size_t poses);

// TUM, KITTI or EuRoC text. With no times, the ids stand in for seconds. These formats have no
// place for a pose's scale.
std::string FormatTrajectory(const Trajectory& trajectory, TrajectoryFormat format);

// What a file of this name should hold: kGraph for .g2o, .json or no extension, kTum for .tum,
// kKitti for .kitti, kEuroc for .csv or .euroc. Throws InputError for any other.
TrajectoryFormat FormatOfExtension(const std::filesystem::path& path);

}  // namespace pgo
