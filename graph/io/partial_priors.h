// hdl_graph_slam's measurements of a part of a pose, as priors with semidefinite information.
//
// Each function takes a prior that has the record's own pose (see Spelling) and 3x3 information,
// and leaves one that is zero for the same poses and costs the same to first order. What the record
// leaves free is taken from `guess`, where that approximation is then best.
#pragma once

#include "pgobench/graph/pose_graph.h"

namespace pgo {

// EDGE_SE3_PRIORQUAT: the difference of the two quaternions' vector parts.
void ReadAsOrientation(Cost cost, Prior* prior);
// EDGE_SE3_PRIORVEC, such as gravity: the world's direction in the body, less the measured one.
void ReadAsDirection(const Pose& guess, Cost cost, Prior* prior);
// EDGE_SE3_PLANE: the azimuth and elevation of one normal seen from the other, and the difference
// of the two distances.
void ReadAsPlane(const Pose& plane, const Pose& guess, Cost cost, Prior* prior);
// Takes the height out of such a prior, as a prior on the position. The log cost needs that, as it
// would mix the tilt with the free way along the plane; so does the chordal cost, which would
// ignore the height. Any information that couples height and tilt is lost.
Prior SplitOffHeight(const Pose& plane, Prior* on_plane);

// The least rotation that takes one unit vector to another.
Rotation ShortestTurn(const Eigen::Vector3d& from, const Eigen::Vector3d& to);

}  // namespace pgo
