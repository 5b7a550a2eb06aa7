// Pictures of a map, with true, false, kept and rejected loops told apart. Free of Eigen.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace pgo {

struct Pose;
struct PoseGraph;

// In the order of drawing, so that mistakes lie on top. Odometry and priors are drawn only where
// they are rejected or false.
enum class LoopKind {
  kKept,  // Of loops that nobody has labelled true or false.
  kTrueKept,
  kFalseRejected,
  kRejected,
  kSuspect,
  kTrueRejected,
  kFalseKept,
  kFalseOdometryRejected,
  kOdometryRejected,  // True or unlabelled.
  kFalseOdometryKept,
  kFalsePriorRejected,
  kPriorRejected,
  kFalsePriorKept,
};
inline constexpr int kLoopKinds = 13;

// What is known about a map besides its poses. Any of it may be left empty.
struct MapMarks {
  std::vector<double> weights;  // Per edge. Empty: every loop is kept.
  std::vector<bool> is_false;   // Per edge.
  std::vector<int> suspects;    // Edge indices to draw as kSuspect.
  // Positions along the true trajectory, in the frame of the map.
  std::vector<std::array<double, 3>> reference;
  std::vector<int> reference_breaks;  // Ascending positions at which another robot's path starts.
  std::vector<double> prior_weights;  // Per prior. Empty: every prior is kept.
  std::vector<bool> prior_is_false;
};

// A map reduced to what a picture shows.
struct MapSketch {
  using Point = std::array<double, 3>;
  struct Loops {
    std::vector<std::array<int, 2>> drawn;  // Indices of points. A prior has one point twice.
    std::int64_t count = 0;                 // Those not drawn included.
  };

  struct Robot {
    int code = 0;   // The top byte of its ids.
    int first = 0;  // Its first point.
  };

  int dims = 2;
  std::int64_t poses = 0;
  std::vector<Point> points;  // Relative to the middle of the map.
  std::vector<int> breaks;    // Ascending points that no odometry joins to the point before.
  std::vector<Point> reference;
  std::array<Loops, kLoopKinds> loops;
  std::vector<int> reference_breaks;
  std::vector<Robot> robots;  // Empty for a single robot.
};

// Keeps at most about `detail` poses, and a quarter as many loops of each kind, evenly spread.
// Poses must be finite.
MapSketch SketchMap(const PoseGraph& graph, const std::vector<Pose>& poses,
                    const MapMarks& marks = {}, int detail = 50'000);

// The same reduction, of a sketch.
MapSketch Simplified(MapSketch sketch, int detail);

// A whole SVG file with a legend and a scale bar: from above, or obliquely if the map has height.
std::string MapSvg(const MapSketch& sketch, std::string_view title);

}  // namespace pgo
