#pragma once

#include <deque>
#include <functional>

#include "pgobench/solvers/linear/buffer_matrix.h"

namespace pgo {

// What the last few steps have shown of the cost's true curvature.
//
// Gauss-Newton's H leaves out a term that grows with the residuals. On a noisy graph it then
// overshoots along some directions and creeps along others, for tens or hundreds of steps. These
// are the corrections of limited-memory BFGS (Nocedal 1980), with H as the matrix that they
// correct.
class Secants {
 public:
  bool empty() const { return pairs_.empty(); }
  void Clear() { pairs_.clear(); }

  // A step that was taken, and the gradient before it. EndStep then gives the gradient after it.
  void BeginStep(const BufferVector& step, const BufferVector& gradient);
  void EndStep(const BufferVector& gradient);

  // solve() must set step to −H⁻¹ gradient. The gradient is changed for that call, and restored.
  void CorrectedStep(BufferVector& gradient, BufferVector& step,
                     const std::function<void()>& solve) const;

 private:
  struct Pair {
    explicit Pair(Eigen::Index size) : step(size), change(size) {}

    BufferVector step;
    BufferVector change;   // Of the gradient.
    double curvature = 0;  // Their product; 0 until the step has ended.
  };

  std::deque<Pair> pairs_;  // The newest first.
};

}  // namespace pgo
