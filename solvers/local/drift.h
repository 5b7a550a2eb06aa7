#pragma once

#include <memory>
#include <span>

#include "pgobench/graph/pose.h"

namespace pgo {

// Keeps an old factor of H a good preconditioner after the map has moved.
//
// Only the few edges at the anchor resist a turn of the whole map, so steps hold much of that. An
// old factor turns the map as it was, which strains every edge of the map as it is, and conjugate
// gradients need many iterations to undo that. Drift is the change of variables A that moves a
// step's mean turn over to the new positions, and swings the rest round with the map. A is always
// invertible, so A M⁻¹ Aᵀ is a valid preconditioner for the same equations wherever the map goes.
class Drift {
 public:
  static std::unique_ptr<Drift> Make(Group group);
  virtual ~Drift() = default;

  // The poses of the factorization.
  virtual void Reset(std::span<const Pose> poses) = 0;
  // The poses now, which must outlive the calls below. The anchor's step stays zero if it was.
  virtual void Follow(std::span<const Pose> poses, int anchor) = 0;

  // gradient ← Aᵀ gradient, and step ← A step.
  virtual void PullBack(double* gradient) const = 0;
  virtual void PushForward(double* step) const = 0;
};

}  // namespace pgo
