// What the faults share: the classes of a front-end's edges, and ways to disturb them.
#pragma once

#include <functional>
#include <string_view>

#include "pgobench/generators/random_stream.h"
#include "pgobench/generators/scenario.h"

namespace pgo {

// Whether the edge joins two successive poses of one robot. A fault hits what the odometer
// measured, whether or not a solver is told to trust it.
bool IsStep(const PoseGraph& graph, const Edge& edge);

// The motion from the edge's earlier pose to its later one, whichever way the edge points.
Pose ForwardMotion(const Edge& edge);

// Throws InputError, in the fault's name, if the graph has no step.
void RequireSteps(const PoseGraph& graph, std::string_view fault);

// Gives each step the forward motion that `change` makes of its own, given the edge's index. The
// later vertices follow, as a front-end's would, so that they do not give the old motion away.
void ChangeSteps(const std::function<Pose(int edge, const Pose& motion)>& change, PoseGraph* graph);

// The measurement, with a Gaussian error of `spread` times the standard deviations that the
// information states. Directions that it does not measure get none.
Pose WithNoise(Group group, const Pose& measurement, const Information& information, double spread,
               RandomStream& random);

// Appends an edge, and its label where the scenario has labels.
void AppendEdge(Edge edge, bool is_false, Scenario* scenario);

}  // namespace pgo
