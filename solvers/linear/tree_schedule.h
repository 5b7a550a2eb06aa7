// Work on the elimination tree, in parts that threads can share.
#pragma once

#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "pgobench/solvers/linear/pattern.h"

namespace pgo {

// Fills in the pattern's branches and their schedule, and puts last the updates that come late. The
// result does not depend on the number of threads, and so neither does any sum.
void CutIntoBranches(int block_size, Pattern* pattern);

// One pass over the branches. Each starts after those that it depends on have started, and must
// wait for their results before it reads them.
class TreeWalk {
 public:
  enum Direction { kTowardsRoots, kTowardsLeaves };

  TreeWalk(const Pattern& pattern, int threads);

  // Calls work(branch, thread) on every branch, unless a call returns false. Returns whether none
  // did.
  bool Run(Direction direction, const std::function<bool(int branch, int thread)>& work);

  // Returns once the branch is done, or else false once another has failed.
  bool WaitFor(int branch) const {
    return threads_ == 1 || states_[branch].load(std::memory_order_acquire) == kDone ||
           Wait(branch);
  }

 private:
  enum State : char { kFree, kClaimed, kDone };

  void Work(Direction direction, int thread,
            const std::function<bool(int branch, int thread)>& work);
  // Whether the branch was free, and all that it depends on is under way.
  bool Claim(Direction direction, int branch);
  bool Wait(int branch) const;

  const Pattern& pattern_;
  int threads_;
  std::vector<std::atomic<State>> states_;
  std::atomic<bool> failed_ = false;
};

}  // namespace pgo
