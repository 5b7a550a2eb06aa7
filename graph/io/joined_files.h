// What needs care when several files form one graph.
#pragma once

#include <vector>

#include "pgobench/graph/io/records.h"

namespace pgo {

// Robots that meet each write the factor between them into their own file, and it is one
// measurement. Repeats within a file are separate ones, so a factor counts as often as the file
// with the most copies has it. Marks the records beyond that. The robots of a JRL file count as
// files.
std::vector<bool> FindSharedCopies(const GraphSource& source, const Records& records);

// Two robots that both count from 0 would pass for one robot with two sensors, unless vertices give
// them away. Throws InputError if two files have odometry along the same ids.
void CheckChainsApart(const PoseGraph& graph, const GraphSource& source);

}  // namespace pgo
