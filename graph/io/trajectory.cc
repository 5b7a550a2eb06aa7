#include "pgobench/graph/io/trajectory.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include <fmt/format.h>

#include "pgobench/graph/io/columns.h"
#include "pgobench/graph/io/read_graph.h"

namespace pgo {
namespace {

const std::string& FormatName(TrajectoryFormat format) {
  return TrajectoryFormatNames()[static_cast<int>(format)];
}

// A title, or a row of column names. A row of numbers with one bad field is not one.
bool IsHeading(const LineReader& line) {
  int numbers = 0;
  for (int k = 0; k < line.size(); ++k) {
    numbers += line[k].find_first_of("0123456789") < 2 || ToReal(line[k]) ? 1 : 0;
  }
  return !ToReal(line[0]) && 2 * numbers <= line.size();
}

template <class T>
void Reorder(const std::vector<int>& order, std::vector<T>* values) {
  if (values->empty()) return;
  std::vector<T> sorted;
  sorted.reserve(order.size());
  for (const int k : order) sorted.push_back((*values)[k]);
  *values = std::move(sorted);
}

void SortByTime(const std::string& name, Trajectory* trajectory) {
  // Ids decide where there are any, since a double cannot tell GTSAM's keys apart.
  const auto earlier = [&](int a, int b) {
    return trajectory->ids.empty() ? trajectory->times[a] < trajectory->times[b]
                                   : trajectory->ids[a] < trajectory->ids[b];
  };
  std::vector<int> order(trajectory->times.size());
  std::iota(order.begin(), order.end(), 0);
  const bool sorted = std::ranges::is_sorted(order, earlier);
  if (!sorted) std::ranges::stable_sort(order, earlier);
  int repeats = 0;
  for (std::size_t k = 1; k < order.size(); ++k) repeats += earlier(order[k - 1], order[k]) ? 0 : 1;
  if (repeats > 0) {
    trajectory->notices.push_back(fmt::format(
        "{}: the time of {} repeats an earlier one; was it written with too few digits?", name,
        Counted(repeats, "pose")));
  }
  if (sorted) return;
  trajectory->notices.push_back(name + ": the rows were not in the order of time, and were sorted");
  Reorder(order, &trajectory->poses);
  Reorder(order, &trajectory->times);
  Reorder(order, &trajectory->ids);
}

void NoteTimeUnit(const std::string& name, double ticks_per_second, Trajectory* trajectory) {
  if (ticks_per_second == 1) return;
  trajectory->notices.push_back(
      fmt::format("{}: read the times in units of {} s", name, 1 / ticks_per_second));
}

// Converters of positions fill a quaternion's columns with zeros.
bool HasZeroQuaternion(const LineReader& line, const RowLayout& layout) {
  return FieldsOf(layout.spelling) == 7 && line.size() == layout.columns &&
         std::all_of(&layout.pose[3], &layout.pose[7], [&](int k) { return line.Real(k) == 0; });
}

Trajectory TrajectoryOfRows(const TextFile& file, TrajectoryFormat format) {
  LineReader line(file, LineReader::Separator::kTable);
  bool more = line.Next();
  while (more && IsHeading(line)) more = line.Next();
  if (!more) throw InputError(file.name + ": has no poses");
  const RowLayout layout = LayoutOfFile(line, {file.text.data(), line.record().data()}, format);
  const bool zero_quaternions = HasZeroQuaternion(line, layout);
  const Spelling spelling = zero_quaternions ? Spelling::kXyz : layout.spelling;
  Trajectory trajectory{.format = layout.format, .has_orientations = spelling != Spelling::kXyz};
  if (layout.format != TrajectoryFormat::kEuroc)
    NoteTimeUnit(file.name, layout.ticks_per_second, &trajectory);
  bool whole_times = layout.ticks_per_second == 1;
  for (; more; more = line.Next()) {
    if (line.size() != layout.columns) {
      line.Real(0);  // Text rather than a short row.
      line.Fail(fmt::format("{}, but this {} file needs {}", Counted(line.size(), "column"),
                            FormatName(layout.format), layout.columns));
    }
    if (trajectory.poses.size() == kMostRecords) {
      line.Fail(fmt::format("more poses than the limit of {}", kMostRecords));
    }
    if (layout.time >= 0) {
      trajectory.times.push_back(line.Real(layout.time) / layout.ticks_per_second);
      const std::optional<PoseId> id = whole_times ? ToId(line[layout.time]) : std::nullopt;
      whole_times = id.has_value();
      if (id) trajectory.ids.push_back(*id);
    }
    if (zero_quaternions && !HasZeroQuaternion(line, layout))
      line.Fail("this row has a quaternion, but the rows above it have zeros for one");
    trajectory.poses.push_back(ReadPose(line, layout.pose, spelling));
  }
  if (!whole_times) trajectory.ids.clear();
  SortByTime(file.name, &trajectory);
  return trajectory;
}

// Only the vertices matter here, so faults of the factors are no reason to refuse.
Trajectory TrajectoryOfGraph(TextFile file, TrajectoryRole role) {
  const std::string name = file.name;
  Options options(ReadOptionSpecs());
  options.Set("repair", "clip");
  options.Set("separate_pieces", true);
  options.Set("skip_unknown", true);
  std::vector<TextFile> files;
  files.push_back(std::move(file));
  const LoadedGraph loaded = ParseGraph(std::move(files), options);
  const PoseGraph& graph = loaded.graph;
  Trajectory trajectory{.format = TrajectoryFormat::kGraph};
  if (role == TrajectoryRole::kReference && !loaded.truth.empty()) {
    trajectory.poses = loaded.truth.poses;
    for (const int pose : loaded.truth.indices) trajectory.ids.push_back(graph.ids[pose]);
    return trajectory;
  }
  for (int k = 0; k < graph.size(); ++k) {
    if (!graph.has_vertex[k]) continue;
    trajectory.ids.push_back(graph.ids[k]);
    trajectory.poses.push_back(graph.poses[k]);
  }
  if (trajectory.poses.empty()) {
    throw InputError(name + ": the graph has no vertices; `solve --out` writes it with some");
  }
  if (loaded.counts.skipped_unknown > 0) trajectory.notices.push_back(loaded.notices.front());
  return trajectory;
}

std::string TimeText(const Trajectory& trajectory, int k, bool nanoseconds) {
  constexpr std::int64_t kBillion = 1'000'000'000;
  if (!trajectory.nanoseconds.empty()) {
    const std::int64_t stamp = trajectory.nanoseconds[k];
    if (nanoseconds) return fmt::to_string(stamp);
    return fmt::format("{}{}.{:09}", stamp < 0 ? "-" : "", std::abs(stamp) / kBillion,
                       std::abs(stamp) % kBillion);
  }
  if (!trajectory.times.empty() && (nanoseconds || trajectory.ids.empty())) {
    return nanoseconds ? fmt::format("{:.0f}", trajectory.times[k] * 1e9)
                       : fmt::to_string(trajectory.times[k]);
  }
  const PoseId id = trajectory.ids.empty() ? k : trajectory.ids[k];
  // Ids too large to be seconds, such as GTSAM's keys, are written as they are.
  const bool fits = trajectory.ids.empty() || trajectory.ids.back() < 9 * kBillion;
  return fmt::to_string(nanoseconds && fits ? id * kBillion : id);
}

}  // namespace

const Strings& TrajectoryFormatNames() {
  static const Strings names = {"auto",   "tum",         "kitti", "euroc",       "graph",
                                "planar", "time-planar", "named", "tum-w-first", "positions"};
  return names;
}

TrajectoryFormat ParseTrajectoryFormat(std::string_view name) {
  const Strings& names = TrajectoryFormatNames();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(UnknownName("trajectory format", name, names));
  return static_cast<TrajectoryFormat>(found - names.begin());
}

Trajectory ReadTrajectory(const std::filesystem::path& path, TrajectoryFormat format,
                          TrajectoryRole role) {
  return ParseTrajectory(ReadTextFile(path), format, role);
}

Trajectory ParseTrajectory(TextFile file, TrajectoryFormat format, TrajectoryRole role) {
  if (format == TrajectoryFormat::kGraph ||
      (format == TrajectoryFormat::kAuto && LooksLikeGraph(file))) {
    return TrajectoryOfGraph(std::move(file), role);
  }
  return TrajectoryOfRows(file, format);
}

Trajectory ReadTimes(const std::filesystem::path& path, std::size_t poses) {
  return ParseTimes(ReadTextFile(path), poses);
}

Trajectory ParseTimes(const TextFile& file, std::size_t poses) {
  Trajectory read;
  double ticks = 1;
  bool loses_digits = false;
  for (LineReader line(file); line.Next();) {
    if (read.times.empty() && IsHeading(line)) continue;
    if (line.size() != 1) line.Fail("a file of times needs one number on each line");
    if (read.times.empty()) ticks = TicksOfTimes(line, {file.text.data(), line.record().data()});
    const double time = line.Real(0) / ticks;
    if (!read.times.empty() && time < read.times.back())
      line.Fail("this time is before the one above");
    read.times.push_back(time);
    if (std::abs(time) > 9e9) continue;  // Beyond 64 bits of nanoseconds.
    long double exact = 0;               // Its 64 bits or more hold every one of them.
    const std::string_view digits = line[0].substr(line[0].starts_with('+') ? 1 : 0);
    std::from_chars(digits.data(), digits.data() + digits.size(), exact);
    read.nanoseconds.push_back(std::llround(exact * (1e9L / ticks)));
    loses_digits |= ticks != 1 || std::abs(time) > 1e6;
  }
  if (read.times.size() != poses) {
    throw InputError(fmt::format("{}: has {} for {}", file.name, Counted(read.times.size(), "time"),
                                 Counted(poses, "pose")));
  }
  if (!loses_digits || read.nanoseconds.size() != poses) read.nanoseconds.clear();
  NoteTimeUnit(file.name, ticks, &read);
  return read;
}

std::string FormatTrajectory(const Trajectory& trajectory, TrajectoryFormat format) {
  const RowLayout layout = LayoutOfFormat(format);
  const bool euroc = format == TrajectoryFormat::kEuroc;
  std::string out = euroc ? "#timestamp [ns],p_x,p_y,p_z,q_w,q_x,q_y,q_z\n" : "";
  for (int k = 0; k < trajectory.poses.size(); ++k) {
    const std::size_t line_begin = out.size();
    if (layout.time >= 0) out += TimeText(trajectory, k, euroc);
    AppendPose(trajectory.poses[k], layout.spelling, &out, euroc ? ',' : ' ');
    if (layout.time < 0) out.erase(line_begin, 1);
    out += '\n';
  }
  return out;
}

TrajectoryFormat FormatOfExtension(const std::filesystem::path& path) {
  const std::string extension = Lowered(path.extension().string());
  if (extension.empty() || extension == ".g2o" || extension == ".json")
    return TrajectoryFormat::kGraph;
  if (extension == ".tum") return TrajectoryFormat::kTum;
  if (extension == ".kitti") return TrajectoryFormat::kKitti;
  if (extension == ".csv" || extension == ".euroc") return TrajectoryFormat::kEuroc;
  throw InputError(path.string() +
                   ": the extension does not say what to write; use .g2o or .json (Open3D) for the "
                   "graph, or .tum, .kitti or .csv (EuRoC) for the trajectory");
}

}  // namespace pgo
