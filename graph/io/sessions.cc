#include "pgobench/graph/io/sessions.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

namespace pgo {
namespace {

constexpr int kMostSessions = 26;
constexpr PoseId kIdsPerRobot = PoseId{1} << 56;

constexpr PoseId WithLetter(int letter, PoseId id) {
  return letter * kIdsPerRobot + id % kIdsPerRobot;
}

// Per file, the top byte of its vertices' ids; 0 if it has none.
std::vector<int> OwnRobots(const GraphSource& source, const Records& records) {
  std::vector<int> robots(source.files.size(), -1);
  for (int k = 0; k < source.records.size(); ++k) {
    if (source.records[k].type->role != Role::kVertex) continue;
    int& robot = robots[source.records[k].file];
    if (robot >= 0 && robot != RobotOf(records.values[k].ids[0])) {
      source.Fail(k, "this file has the keys of several robots, so it cannot be one of --sessions");
    }
    robot = RobotOf(records.values[k].ids[0]);
  }
  std::ranges::replace(robots, -1, 0);
  return robots;
}

// Carries the session at one end of the edge to where the other end says that it is.
void CarrySession(const Edge& edge, bool carry_to, bool upright, PoseGraph* graph) {
  if (!graph->has_vertex[edge.from] || !graph->has_vertex[edge.to]) return;
  const int end = carry_to ? edge.to : edge.from;
  const Pose target = carry_to ? graph->poses[edge.from] * edge.measurement
                               : graph->poses[edge.to] * Inverse(edge.measurement);
  Pose motion = target * Inverse(graph->poses[end]);
  if (upright) {
    motion.rotation = FromEuler(0, 0, Yaw(motion.rotation));
    motion.translation = target.translation - motion.rotation * graph->poses[end].translation;
  }
  for (int pose = 0; pose < graph->size(); ++pose) {
    if (graph->has_vertex[pose] && RobotOf(graph->ids[pose]) == RobotOf(graph->ids[end])) {
      graph->poses[pose] = motion * graph->poses[pose];
    }
  }
}

}  // namespace

std::optional<PoseId> ToSessionId(std::string_view text) {
  if (text.empty() || text[0] < 'a' || text[0] > 'z') return std::nullopt;
  const std::optional<PoseId> id = ToId(text.substr(1));
  return id && RobotOf(*id) == 0 ? std::optional(WithLetter(text[0], *id)) : std::nullopt;
}

void GiveSessionsOwnIds(GraphSource* source, Records* records) {
  if (source->files.size() > kMostSessions) {
    throw InputError(fmt::format("{}: more sessions than the limit of {}",
                                 source->files[kMostSessions].name, kMostSessions));
  }
  const std::vector<int> robots = OwnRobots(*source, *records);
  for (std::size_t k = 0; k < source->records.size(); ++k) {
    const SourceRecord& record = source->records[k];
    const Role role = record.type->role;
    if (role == Role::kSwitch) continue;  // Each file has its own switches anyway.
    const int letter = 'a' + record.file;
    RecordValues& values = records->values[k];
    for (PoseId& id : values.ids) {
      if (role == Role::kOffset || RobotOf(id) == 0 || RobotOf(id) == robots[record.file])
        id = WithLetter(letter, id);
    }
    if (!record.type->HasSharedInfix()) continue;
    for (PoseId& id : values.infix) id = WithLetter(letter, id);
  }
  records->truth.clear();  // Each file's is in a frame of its own.
  source->keeps_text = false;
}

std::set<int> JoinSessionFrames(bool upright, PoseGraph* graph) {
  const auto session_of = [&](int pose) { return RobotOf(graph->ids[pose]); };
  std::set<int> settled;
  std::set<int> moved;
  for (int first = 0; first < graph->size(); ++first) {
    if (!settled.insert(session_of(first)).second) continue;
    for (std::size_t before = 0; std::exchange(before, settled.size()) < settled.size();) {
      for (const Edge& edge : graph->edges) {
        if (session_of(edge.from) == session_of(edge.to)) continue;
        const bool carry_to = settled.contains(session_of(edge.from));
        if (carry_to == settled.contains(session_of(edge.to))) continue;
        CarrySession(edge, carry_to, upright, graph);
        settled.insert(session_of(carry_to ? edge.to : edge.from));
        moved.insert(session_of(carry_to ? edge.to : edge.from));
      }
    }
  }
  return moved;
}

void DescribeSessions(const GraphSource& source, const PoseGraph& graph, Strings* notices) {
  for (int file = 0; file < source.files.size(); ++file) {
    const char letter = static_cast<char>('a' + file);
    if (std::ranges::count(graph.ids, letter, RobotOf) == 0) continue;  // A file of links.
    notices->push_back(fmt::format("{}: is session {}, so its ids count from {}",
                                   source.files[file].name, letter, WithLetter(letter, 0)));
  }
}

}  // namespace pgo
