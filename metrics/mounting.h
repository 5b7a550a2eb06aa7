// How an estimate's sensor is mounted on the reference's body: estimate = reference · mounting.
#pragma once

#include "pgobench/metrics/association.h"

namespace pgo {

struct MountingUnknowns {
  bool turn = false;
  bool lever_arm = false;
  bool scale = false;  // Of the estimate's positions.
  // Whether the reference's orientations are real. Without them the turn cannot be fitted.
  bool oriented = true;
};

struct MountingFit {
  Pose mounting;     // Its translation is in the reference's metres.
  double scale = 1;  // What the estimate's positions are multiplied by.
  // What is left, as a share of the motion: the mean error of a step over its mean length, where a
  // radian counts as one such length.
  double error = 0;
  int steps = 0;
};

// Hand-eye calibration, AX = XB, over short steps, so that drift is not mistaken for a mounting.
// What is not unknown stays as in `given`. A lever arm that the motion leaves open, such as the
// height of a sensor on a floor robot, comes out near zero. The fit ends once it
// moves the errors by less than `precision` times their size.
MountingFit FitMounting(const MatchedPoses& matched, MountingUnknowns unknowns,
                        const Pose& given = {}, double precision = 1e-5);

// The poses of the reference's body, from the sensor's, whose positions are in units of `scale`
// metres.
Poses Unmounted(Poses estimate, const Pose& mounting, double scale = 1);

}  // namespace pgo
