#include "pgobench/graph/io/columns.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <string>
#include <vector>

#include <fmt/format.h>

namespace pgo {
namespace {

struct ColumnName {
  std::string letters;  // In lower case, without punctuation or unit.
  std::string unit;
};

std::vector<ColumnName> NamesInLine(std::string_view line) {
  line.remove_prefix(line.find(": ") == std::string_view::npos ? 0 : line.find(": "));  // A label.
  const bool has_cells = line.find_first_of(",;") != std::string_view::npos;
  std::vector<ColumnName> names;
  bool in_name = false;
  bool in_unit = false;
  for (const unsigned char c : line) {
    if (c == '[' || c == '(' || c == ']' || c == ')') {
      in_unit = c == '[' || c == '(';
    } else if (has_cells ? c == ',' || c == ';' : std::isspace(c) != 0) {
      in_name = false;
    } else if (std::isalnum(c) && in_unit && !names.empty()) {
      names.back().unit += std::tolower(c);
    } else if (std::isalnum(c)) {
      if (!in_name) names.emplace_back();
      in_name = true;
      names.back().letters += std::tolower(c);
    }
  }
  return names;
}

// The place among x y z qx qy qz qw, or -1. "prsr" is EuRoC's p_RS_R, and a second "x" is the
// quaternion's.
int PoseFieldOf(std::string_view name, bool has_position) {
  const std::size_t axis = std::string_view("xyzw").find(name.back());
  if (axis == std::string_view::npos) return -1;
  name.remove_suffix(1);
  if (name.starts_with('q') || name == "r" || name == "rot" || name.ends_with("orientation") ||
      name.ends_with("rotation") || (name.empty() && (axis == 3 || has_position))) {
    return 3 + axis;
  }
  const bool position = name.empty() || name == "t" || name == "p" || name == "pos" ||
                        name == "prsr" || name.ends_with("position") ||
                        name.ends_with("translation");
  return position && axis < 3 ? static_cast<int>(axis) : -1;
}

double TicksPerSecond(const ColumnName& name) {
  for (const auto& [unit, ticks] : {std::pair("ns", 1e9), {"us", 1e6}, {"ms", 1e3}}) {
    if (name.unit == unit || name.letters == std::string("time") + unit ||
        name.letters == std::string("timestamp") + unit)
      return ticks;
  }
  return 1;
}

// There must be a name for each column, and among them a quaternion unless `format` is kPositions.
// Among eight columns with a quaternion, the time and the position are whichever are left;
// otherwise they must be named too.
std::optional<RowLayout> LayoutOfNames(const std::vector<ColumnName>& names, int columns,
                                       TrajectoryFormat format) {
  if (names.size() != columns) return std::nullopt;
  const bool positions = format == TrajectoryFormat::kPositions;
  RowLayout found{.format = format,
                  .spelling = positions ? Spelling::kXyz : Spelling::kQuaternion,
                  .columns = columns};
  found.pose.fill(-1);
  const auto is_named = [&](int first, int last) {
    return std::count(&found.pose[first], &found.pose[last], -1) == 0;
  };
  int time_rank = 0;
  for (int column = 0; column < columns; ++column) {
    const std::string& name = names[column].letters;
    const int field = PoseFieldOf(name, is_named(0, 3));
    if (field >= 0 && found.pose[field] < 0) found.pose[field] = column;
    // A ROS export has the time of recording first, and then the stamp of the pose itself.
    const bool is_time = name.starts_with("time") || name == "t" || name == "ts";
    const int rank = name.find("stamp") != std::string::npos ? 2 : is_time ? 1 : 0;
    if (rank <= time_rank) continue;
    time_rank = rank;
    found.time = column;
  }
  if (!positions && !is_named(3, 7)) return std::nullopt;
  for (int column = 0; !positions && columns == 8 && column < columns; ++column) {
    if (column == found.time || std::ranges::count(found.pose, column) > 0) continue;
    (found.time < 0 ? found.time : *std::ranges::find(found.pose, -1)) = column;
  }
  if (!is_named(0, 3) || (found.time < 0 && columns != 3)) return std::nullopt;
  if (found.time >= 0) found.ticks_per_second = TicksPerSecond(names[found.time]);
  return found;
}

// Takes the lowest line off `above`.
std::vector<ColumnName> PopNames(std::string_view* above) {
  const std::size_t begin = above->find_last_of("\r\n") + 1;  // 0 if there is none.
  const std::string_view line = above->substr(begin);
  *above = above->substr(0, begin == 0 ? 0 : begin - 1);
  return NamesInLine(line);
}

// From the lowest line that has such names, in a comment or not.
std::optional<RowLayout> LayoutOfHeading(std::string_view above, int columns,
                                         TrajectoryFormat format) {
  while (!above.empty()) {
    if (auto layout = LayoutOfNames(PopNames(&above), columns, format)) return layout;
  }
  return std::nullopt;
}

// Nanoseconds since 1970 have nineteen digits. So do GTSAM's keys, which are larger.
bool IsEpochNanoseconds(double time) { return time > 1e17 && time < 4e18; }

TrajectoryFormat GuessFormat(const LineReader& row) {
  for (int k = 0; k < std::min(row.size(), 8); ++k) row.Real(k);  // For the better message.
  const bool has_commas = row.record().find_first_of(",;") != std::string_view::npos;
  // EuRoC's truth has 17 columns, and VINS writes the first 11 of them. A frame's number is smaller
  // than any of its stamps.
  const bool has_velocity = row.size() == 17 || (row.size() == 11 && ToId(row[0]) >= 1'000'000);
  if (has_commas && row.size() >= 8 && (has_velocity || IsEpochNanoseconds(row.Real(0)))) {
    return TrajectoryFormat::kEuroc;
  }
  if (has_commas && row.size() == 8 && ToId(row[0]) && row.Real(0) > 1e10) {
    row.Fail(
        "this could be EuRoC (nanoseconds, w first) or TUM (seconds, w last); name the format");
  }
  if (row.size() == 8) return TrajectoryFormat::kTum;
  if (row.size() == 12) return TrajectoryFormat::kKitti;
  const char* hint =
      row.size() == 3 ? "name the format: planar for x y theta, or positions for x y z"
      : row.size() == 4
          ? "name the format: time-planar for time x y theta, or positions for time x y z"
          : "for others, add a heading that names time x y z qx qy qz qw";
  row.Fail(fmt::format("the row has {}, where TUM has 8, KITTI 12 and EuRoC 8 or 17; {}",
                       Counted(row.size(), "column"), hint));
}

}  // namespace

RowLayout LayoutOfFormat(TrajectoryFormat format) {
  using enum TrajectoryFormat;
  RowLayout layout{.format = format, .time = format == kKitti || format == kPlanar ? -1 : 0};
  if (format == kKitti) layout.spelling = Spelling::kMatrix;
  if (format == kPlanar || format == kTimePlanar) layout.spelling = Spelling::kPlanar;
  if (format == kPositions) layout.spelling = Spelling::kXyz;
  if (format == kEuroc || format == kTumWFirst) layout.spelling = Spelling::kWFirst;
  if (format == kEuroc) layout.ticks_per_second = 1e9;
  layout.columns = layout.time + 1 + FieldsOf(layout.spelling);
  std::iota(layout.pose.begin(), layout.pose.end(), layout.time + 1);
  return layout;
}

RowLayout LayoutOfFile(const LineReader& first_row, std::string_view above,
                       TrajectoryFormat format) {
  using enum TrajectoryFormat;
  const int columns = first_row.size();
  std::optional<RowLayout> named;
  if (format == kAuto || format == kNamed) named = LayoutOfHeading(above, columns, kNamed);
  // A row as long as a whole pose's may hold an orientation under names that we do not know.
  const bool may_be_pose = columns == 8 || columns == 12 || columns == 17;
  if (!named && (format == kPositions || (format == kAuto && !may_be_pose)))
    named = LayoutOfHeading(above, columns, kPositions);
  if (!named && format == kPositions && columns == 3)
    return {.format = format, .spelling = Spelling::kXyz, .columns = 3, .pose = {0, 1, 2}};
  if (format == kNamed && !named)
    first_row.Fail("no heading above this row names its columns time x y z qx qy qz qw");
  RowLayout layout =
      named ? *named : LayoutOfFormat(format == kAuto ? GuessFormat(first_row) : format);
  if (layout.format == kEuroc || layout.format == kPositions)
    layout.columns = std::max(layout.columns, columns);
  if (layout.time >= 0 && IsEpochNanoseconds(first_row.Real(layout.time)))
    layout.ticks_per_second = 1e9;
  if (layout.format == kNamed && layout.time == 0) {
    // Give the usual orders their usual names.
    const auto has_order = [&](std::array<int, 7> order) {
      return std::equal(order.begin(), order.end(), layout.pose.begin());
    };
    if (has_order({1, 2, 3, 4, 5, 6, 7})) layout.format = kTum;
    if (has_order({1, 2, 3, 5, 6, 7, 4}) && layout.ticks_per_second == 1e9) layout.format = kEuroc;
  }
  return layout;
}

double TicksOfTimes(const LineReader& first_row, std::string_view above) {
  if (IsEpochNanoseconds(first_row.Real(0))) return 1e9;
  while (!above.empty()) {
    if (const auto names = PopNames(&above); names.size() == 1) return TicksPerSecond(names[0]);
  }
  return 1;
}

}  // namespace pgo
