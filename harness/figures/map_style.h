// How a map looks, in SVG files and in the report's viewer alike.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include "pgobench/harness/figures/map.h"

namespace pgo {

struct Stroke {
  std::string_view label;
  std::string_view colour;
  double width = 1;
  bool dashed = false;
  bool ends = false;  // Dots at both ends, so that a short loop cannot hide.
};

inline constexpr Stroke kTrajectoryStroke = {"estimate", "#1c2430", 1.1};
inline constexpr Stroke kReferenceStroke = {"reference", "#d3d8df", 3.2};

inline constexpr double kPriorDot = 7;  // A prior is a line of no length, and so a dot this wide.

// By LoopKind. The colours are Okabe and Ito's, which colour-blind readers can tell apart. In grey
// print, rejected loops are still dashed and mistakes still have dots.
inline constexpr std::array<Stroke, kLoopKinds> kLoopStrokes = {{
    {"loops kept", "#56b4e9", 1.2},
    {"true loops kept", "#56b4e9", 1.2},
    {"false loops rejected", "#009e73", 0.9, true},
    {"loops rejected", "#d55e00", 1.1, true, true},
    {"suspect loops", "#e69f00", 1.8, false, true},
    {"true loops rejected", "#cc79a7", 1.4, true, true},
    {"false loops kept", "#d55e00", 1.8, false, true},
    {"false odometry rejected", "#009e73", 3.5, false, true},
    {"odometry rejected", "#cc79a7", 3.5, false, true},
    {"false odometry kept", "#d55e00", 3.5, false, true},
    {"false priors rejected", "#009e73", kPriorDot, false, true},
    {"priors rejected", "#cc79a7", kPriorDot, false, true},
    {"false priors kept", "#d55e00", kPriorDot, false, true},
}};

// A range of a sketch's points, in the stroke of one robot or of the only one.
struct PathLayer {
  Stroke stroke;
  std::string robot;  // Such as "robot a", or empty.
  int first = 0;
  int end = 0;
};
std::vector<PathLayer> PathLayers(const MapSketch& sketch);

// Many loops fade, so that a thousand long ones do not bury the map.
inline double LoopOpacity(std::size_t drawn) {
  return std::clamp(9 / std::sqrt(drawn + 1.0), 0.28, 1.0);
}

// In radians. The eye turns about z, then rises from the horizon: π/2 looks straight down.
struct ViewAngles {
  double turn = 0;
  double rise = 0;
};
ViewAngles FirstView(const MapSketch& sketch);

}  // namespace pgo
