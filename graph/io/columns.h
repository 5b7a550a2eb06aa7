// What the columns of a trajectory file hold.
#pragma once

#include <array>
#include <string_view>

#include "pgobench/graph/io/pose_text.h"
#include "pgobench/graph/io/trajectory.h"

namespace pgo {

struct RowLayout {
  TrajectoryFormat format = TrajectoryFormat::kTum;
  Spelling spelling = Spelling::kQuaternion;
  int columns = 0;
  int time = -1;               // Its column, if there is one.
  std::array<int, 12> pose{};  // The column of each of the spelling's fields.
  double ticks_per_second = 1;
};

RowLayout LayoutOfFormat(TrajectoryFormat format);

// From the first row of numbers and the text above it. Names for the columns come first, then the
// format, which if kAuto is told from the row. Refuses a row that could be read in two ways.
RowLayout LayoutOfFile(const LineReader& first_row, std::string_view above,
                       TrajectoryFormat format);

// The ticks in a second of a file that has one column, of times.
double TicksOfTimes(const LineReader& first_row, std::string_view above);

}  // namespace pgo
