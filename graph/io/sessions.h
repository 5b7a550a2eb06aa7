// Several mapping runs as one graph, where each counted its own ids and chose its own origin.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "pgobench/graph/io/records.h"

namespace pgo {

// "b7" as the id of pose 7 of the second session.
std::optional<PoseId> ToSessionId(std::string_view text);

// Puts each file's letter, from a, into the top byte of its ids, as GTSAM's keys have it. Ids that
// have another letter than the file's vertices name poses of other sessions, and stay.
void GiveSessionsOwnIds(GraphSource* source, Records* records);

// Moves the vertices of each session that an edge ties to an earlier one into that one's frame, by
// the first such edge; with `upright`, turning them only about z. Returns the letters of those
// moved.
std::set<int> JoinSessionFrames(bool upright, PoseGraph* graph);

// Says which file has which ids.
void DescribeSessions(const GraphSource& source, const PoseGraph& graph, Strings* notices);

}  // namespace pgo
