#include "pgobench/solvers/local/secants.h"

#include <array>

namespace pgo {
namespace {

constexpr std::size_t kMostSecants = 5;  // More did not save a step on the graphs tried.

}  // namespace

void Secants::BeginStep(const BufferVector& step, const BufferVector& gradient) {
  if (pairs_.size() == kMostSecants) pairs_.pop_back();
  Pair& pair = pairs_.emplace_front(step.size());
  pair.step = step;
  pair.change = -gradient;
}

void Secants::EndStep(const BufferVector& gradient) {
  if (pairs_.empty() || pairs_.front().curvature > 0) return;
  Pair& pair = pairs_.front();
  pair.change += gradient;
  pair.curvature = pair.step.dot(pair.change);
  // Where the cost curves downwards, no definite matrix describes it.
  if (!(pair.curvature > 0)) pairs_.pop_front();
}

void Secants::CorrectedStep(BufferVector& gradient, BufferVector& step,
                            const std::function<void()>& solve) const {
  if (pairs_.empty()) return solve();
  BufferVector whole(gradient.size());
  whole = gradient;
  std::array<double, kMostSecants> along;
  for (std::size_t k = 0; k < pairs_.size(); ++k) {
    along[k] = pairs_[k].step.dot(gradient) / pairs_[k].curvature;
    gradient -= along[k] * pairs_[k].change;
  }
  solve();
  gradient = whole;
  for (std::size_t k = pairs_.size(); k-- > 0;) {
    step -= (along[k] + pairs_[k].change.dot(step) / pairs_[k].curvature) * pairs_[k].step;
  }
}

}  // namespace pgo
