#pragma once

#include "pgobench/graph/io/trajectory.h"
#include "pgobench/harness/catalogue/catalogue.h"

namespace pgo {

// A dataset's ground truth, as the reference for `estimate`. KITTI's graphs are planar while its
// truth is not: a planar estimate gets the truth flattened, and any other gets it as published.
// Throws InputError if there is none.
Trajectory TruthOfDataset(const Dataset& dataset, const Trajectory& estimate);

}  // namespace pgo
