// Redwood's .log (Choi, Zhou and Koltun 2015), which 3DMatch uses too: "i j N" on a line, and then
// the four rows of X_i⁻¹ X_j. A log of a trajectory has i = j, and the pose itself.
#include <fmt/format.h>

#include "pgobench/graph/io/record_sink.h"

namespace pgo {
namespace {

constexpr int kRedwoodHeadingFields = 3;
constexpr RecordType kRedwoodPose{
    .tag = "A Redwood pose", .role = Role::kVertex, .dialect = Dialect::kRedwood};
// Fragments are matched pair by pair, so neighbours are no more certain than others.
constexpr RecordType kRedwoodPair{.tag = "A Redwood pair",
                                  .role = Role::kEdge,
                                  .dialect = Dialect::kRedwood,
                                  .trust = Trust::kDoubted};

// From a heading and the lines up to the next.
RecordValues ReadRedwoodRecord(const std::vector<LineReader>& lines) {
  const LineReader& heading = lines.front();
  if (lines.size() != 5) {
    heading.Fail("a Redwood record needs exactly 4 rows of 4 numbers after its ids");
  }
  RecordValues values{.ids = {heading.Id(0), heading.Id(1)}};
  heading.Id(2);
  Eigen::Matrix4d transform;
  for (int row = 0; row < 4; ++row) {
    const LineReader& line = lines[1 + row];
    if (line.size() != 4)
      line.Fail(fmt::format("a row of the matrix needs 4 numbers, but has {}", line.size()));
    for (int column = 0; column < 4; ++column) transform(row, column) = line.Real(column);
  }
  try {
    values.pose = PoseOfTransform(transform);
  } catch (const InputError& error) {
    heading.Fail(error.what());
  }
  return values;
}

}  // namespace

bool StartsRedwoodLog(LineReader line) {
  return line.size() == kRedwoodHeadingFields && ToId(line[0]) && ToId(line[1]) && line.Next() &&
         line.size() == 4;
}

void ParseRedwoodLog(LineReader line, RecordSink* sink) {
  // One line more than a record has is enough to refuse it.
  constexpr std::size_t kLinesKept = 6;
  for (bool more = true; more;) {
    std::vector<LineReader> lines;
    do {
      if (lines.size() < kLinesKept) lines.push_back(line);
      more = line.Next();
    } while (more && line.size() != kRedwoodHeadingFields);
    RecordValues values;
    try {
      values = ReadRedwoodRecord(lines);
    } catch (const InputError& error) {
      sink->SkipMalformed(error);
      continue;
    }
    sink->Add(values.ids[0] == values.ids[1] ? kRedwoodPose : kRedwoodPair, values,
              lines.front().number());
  }
}

}  // namespace pgo
