#include "pgobench/graph/io/idle_records.h"

#include <algorithm>

#include <fmt/format.h>

namespace pgo {

std::string WhyLandmarkIsRefused(std::string_view tag) {
  return Quoted(tag) +
         " is a landmark record, and only pose graphs can be solved; --skip-unknown leaves the "
         "landmarks out";
}

void SettleLandmarks(GraphSource* source, Records* records, RecordSink* sink, LoadedGraph* loaded) {
  std::set<PoseId> fixed;
  std::vector<int> vertices;
  std::vector<int> priors;
  for (int k = 0; k < source->records.size(); ++k) {
    const Role role = source->records[k].type->role;
    if (role == Role::kVertex || role == Role::kEdge) continue;
    const PoseId id = records->values[k].ids[0];
    const bool is_landmark = role == Role::kPointVertex || role == Role::kPlaneVertex;
    if (is_landmark) vertices.push_back(k);
    if (is_landmark || role == Role::kAttachment) records->other_vertices.insert(id);
    if (role == Role::kFix) fixed.insert(id);
    if (role == Role::kPrior) priors.push_back(k);
  }
  Tally idle;
  for (const int k : vertices) {
    const RecordValues& values = records->values[k];
    if (source->records[k].type->role != Role::kPlaneVertex || !fixed.contains(values.ids[0])) {
      idle.Add(k);
      continue;
    }
    const auto [plane, is_new] = records->fixed_planes.emplace(values.ids[0], values.pose);
    if (!SameValue(plane->second, values.pose)) {
      source->Fail(k, fmt::format("plane {} already has another value", values.ids[0]));
    }
  }
  for (const int k : priors) {
    const RecordType& type = *source->records[k].type;
    const RecordValues& values = records->values[k];
    const bool on_free_plane =
        type.infix == Infix::kPlane && !records->fixed_planes.contains(values.infix[0]);
    const bool on_point = type.IsPositionOnly() && records->other_vertices.contains(values.ids[0]);
    if (!on_free_plane && !on_point) continue;
    sink->SkipUnknown(source->PlaceOf(k), type.tag,
                      WhyLandmarkIsRefused(type.tag) +
                          (on_free_plane ? ", and a plane that has a FIX is read" : ""));
    source->records[k].type = &kPassedOver;
  }
  // The landmarks of skipped sightings are skipped with them.
  if (loaded->counts.skipped_unknown > 0) {
    loaded->counts.skipped_unknown += idle.count;
  } else {
    idle.Report(*source, "no edge names this landmark, so it is passed over", "landmark",
                &loaded->notices);
  }
}

void SettleUnusedPoses(bool keep, GraphSource* source, Records* records, Strings* notices) {
  // An Open3D node is known by its place in the list, so none can be left out.
  std::vector<PoseId> vertices;
  bool any_edge = false;
  for (std::size_t k = 0; k < source->records.size(); ++k) {
    const RecordType& type = *source->records[k].type;
    any_edge |= type.role == Role::kEdge;
    if (type.role == Role::kVertex && type.dialect != Dialect::kOpen3d)
      vertices.push_back(records->values[k].ids[0]);
  }
  if (!any_edge || vertices.empty()) return;
  if (!std::ranges::is_sorted(vertices)) std::ranges::sort(vertices);
  // Ids mostly run on without a gap, and then need no search.
  const auto place_of = [&](PoseId id) -> std::size_t {
    const PoseId guess = id - vertices.front();
    if (guess < vertices.size() && vertices[guess] == id) return guess;
    const auto found = std::ranges::lower_bound(vertices, id);
    return found != vertices.end() && *found == id ? found - vertices.begin() : vertices.size();
  };
  std::vector<bool> named(vertices.size() + 1);
  for (std::size_t k = 0; k < source->records.size(); ++k) {
    if (!source->records[k].type->IsFactor()) continue;
    for (const PoseId id : records->values[k].ids) named[place_of(id)] = true;
  }
  named.back() = true;  // Stands for every id that has no vertex.
  if (std::find(named.begin(), named.end(), false) == named.end()) return;
  Tally unused;
  for (int k = 0; k < source->records.size(); ++k) {
    const PoseId id = records->values[k].ids[0];
    const RecordType& type = *source->records[k].type;
    if (type.role != Role::kVertex || named[place_of(id)]) continue;
    if (records->unused_poses.insert(id).second) unused.Add(k);
    if (!keep) source->records[k].type = &kPassedOver;
  }
  if (unused.count == 0) return;
  notices->push_back(fmt::format(
      "{}: no edge or prior names vertex {}, so it {} ({} in all)", source->PlaceOf(unused.first),
      records->values[unused.first].ids[0], keep ? "stays where it is" : "is passed over",
      Counted(unused.count, "vertex", "vertices")));
}

}  // namespace pgo
