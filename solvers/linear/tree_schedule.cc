#include "pgobench/solvers/linear/tree_schedule.h"

#include <algorithm>
#include <numeric>
#include <thread>
#include <utility>

#include "pgobench/solvers/linear/threads.h"

namespace pgo {
namespace {

// A smaller factor takes too little time to share.
constexpr double kLeastSharedNumbers = 2e5;
// Whole subtrees are one branch while they hold at most this share of the factor.
constexpr double kSubtreeShare = 1.0 / 48;
// Above those, a branch follows a path until it has this many numbers. Wide supernodes thus stand
// alone, and one thread can sum a supernode's early updates while another finishes its child.
constexpr double kPathNumbers = 2e4;

void ListBranches(double numbers_per_block, Pattern* pattern) {
  Buffer<Pattern::Supernode>& supernodes = pattern->supernodes;
  const auto blocks_in = [&](int begin, int end) {
    return static_cast<double>(supernodes[end].panel - supernodes[begin].panel);
  };
  const double all = blocks_in(0, pattern->size());
  Buffer<Pattern::Branch>& branches = pattern->branches;
  if (all * numbers_per_block < kLeastSharedNumbers) {
    branches = {{.end = pattern->size()}};
    return;
  }
  Buffer<int> first(pattern->size());  // A subtree is the run from here to its root.
  std::iota(first.begin(), first.end(), 0);
  for (int s = 0; s < pattern->size(); ++s) {
    const int parent = supernodes[s].parent;
    if (parent >= 0) first[parent] = std::min(first[parent], first[s]);
  }
  for (int end = pattern->size(); end > 0; end = branches.back().begin) {
    const auto fits = [&](int root) { return blocks_in(first[root], end) <= kSubtreeShare * all; };
    int begin = end - 1;
    if (fits(begin)) {
      const int parent = supernodes[begin].parent;
      begin = first[begin];
      while (begin > 0 && supernodes[begin - 1].parent == parent && fits(begin - 1)) {
        begin = first[begin - 1];
      }
    } else {
      while (begin > 0 && supernodes[begin - 1].parent == begin &&
             blocks_in(begin, end) * numbers_per_block < kPathNumbers) {
        --begin;
      }
    }
    branches.push_back({.begin = begin, .end = end});
  }
  std::ranges::reverse(branches);
}

void LinkBranches(Pattern* pattern) {
  Buffer<Pattern::Branch>& branches = pattern->branches;
  for (int b = 0; b < std::ssize(branches); ++b) {
    for (int s = branches[b].begin; s < branches[b].end; ++s) pattern->supernodes[s].branch = b;
  }
  for (int b = 0; b < std::ssize(branches); ++b) {
    Pattern::Branch& branch = branches[b];
    const Pattern::Supernode& top = pattern->supernodes[branch.end - 1];
    if (top.parent < 0) continue;
    // Siblings' later rows differ, but their parent has them all.
    const bool has_siblings =
        std::any_of(&std::as_const(*pattern).supernodes[branch.begin], &top,
                    [&](const Pattern::Supernode& each) { return each.parent == top.parent; });
    const Pattern::Supernode& parent = pattern->supernodes[top.parent];
    branch.carry_rows = has_siblings ? parent.rows : top.rows + top.width;
    branch.carry_size = has_siblings ? parent.height : top.height - top.width;
    branch.carry = std::exchange(pattern->carried, pattern->carried + branch.carry_size);
    branch.parent = parent.branch;
    branch.next_sibling = std::exchange(branches[branch.parent].first_child, b);
  }
}

// Farthest from a root first, which keeps the longest path moving (Hu 1961).
void ScheduleBranches(Pattern* pattern) {
  const Buffer<Pattern::Branch>& branches = pattern->branches;
  Buffer<std::size_t> depth(branches.size());  // In blocks.
  for (int b = static_cast<int>(branches.size()) - 1; b >= 0; --b) {
    const Pattern::Branch& branch = branches[b];
    depth[b] = pattern->supernodes[branch.end].panel - pattern->supernodes[branch.begin].panel +
               (branch.parent < 0 ? 0 : depth[branch.parent]);
  }
  pattern->schedule.resize(branches.size());
  std::iota(pattern->schedule.begin(), pattern->schedule.end(), 0);
  std::ranges::sort(pattern->schedule, std::greater(), [&](int b) { return depth[b]; });
}

void PutLateUpdatesLast(Pattern* pattern) {
  const auto is_early = [&](const Pattern::Update& update) {
    return pattern->branches[pattern->supernodes[update.source].branch].first_child < 0;
  };
  for (const Pattern::Branch& branch : pattern->branches) {
    for (int s = branch.begin; branch.first_child >= 0 && s < branch.end; ++s) {
      const std::span updates(pattern->updates.data() + pattern->supernodes[s].updates,
                              pattern->Updates(s).size());
      std::ranges::sort(std::ranges::partition(updates, is_early), {}, &Pattern::Update::source);
    }
  }
}

}  // namespace

void CutIntoBranches(int block_size, Pattern* pattern) {
  if (pattern->size() == 0) return;
  ListBranches(block_size * block_size, pattern);
  LinkBranches(pattern);
  ScheduleBranches(pattern);
  PutLateUpdatesLast(pattern);
}

TreeWalk::TreeWalk(const Pattern& pattern, int threads)
    : pattern_(pattern),
      threads_(pattern.branches.size() > 1 ? threads : 1),
      states_(threads_ > 1 ? pattern.branches.size() : 0) {}

bool TreeWalk::Run(Direction direction, const std::function<bool(int branch, int thread)>& work) {
  const int count = static_cast<int>(pattern_.branches.size());
  if (threads_ == 1) {
    for (int k = 0; k < count; ++k) {
      if (!work(direction == kTowardsRoots ? k : count - 1 - k, 0)) return false;
    }
    return true;
  }
  for (std::atomic<State>& state : states_) state.store(kFree, std::memory_order_relaxed);
  ForEachThread(threads_, [&](int thread) {
    try {
      Work(direction, thread, work);
    } catch (...) {
      failed_ = true;
      throw;
    }
  });
  return !failed_;
}

// Each thread has its own stretch of the factor, which so stays in its core's cache from pass to
// pass. When none of that can start, it takes the most urgent branch of another's.
void TreeWalk::Work(Direction direction, int thread,
                    const std::function<bool(int branch, int thread)>& work) {
  const int count = static_cast<int>(pattern_.branches.size());
  const auto nth = [&](int k) {
    return pattern_.schedule[direction == kTowardsRoots ? k : count - 1 - k];
  };
  const auto is_free = [&](int branch) {
    return states_[branch].load(std::memory_order_relaxed) == kFree;
  };
  const auto is_own = [&](int branch) {
    return pattern_.supernodes[pattern_.branches[branch].begin].panel * threads_ /
               pattern_.blocks() ==
           thread;
  };
  for (int own = 0, any = 0; any < count && !failed_;) {
    while (own < count && !(is_own(nth(own)) && is_free(nth(own)))) ++own;
    int branch = own < count ? nth(own) : -1;
    if (branch < 0 || !Claim(direction, branch)) {
      branch = nth(any++);
      if (!Claim(direction, branch)) continue;
    }
    if (work(branch, thread)) {
      states_[branch].store(kDone, std::memory_order_release);
    } else {
      failed_ = true;
    }
  }
}

// Only a running thread claims, so a wait ends however few of the threads the system runs.
bool TreeWalk::Claim(Direction direction, int branch) {
  const Pattern::Branch& about = pattern_.branches[branch];
  if (states_[branch] != kFree) return false;
  if (direction == kTowardsLeaves) {
    if (about.parent >= 0 && states_[about.parent] == kFree) return false;
  } else {
    for (int child = about.first_child; child >= 0; child = pattern_.branches[child].next_sibling) {
      if (states_[child] == kFree) return false;
    }
  }
  State expected = kFree;
  return states_[branch].compare_exchange_strong(expected, kClaimed);
}

bool TreeWalk::Wait(int branch) const {
  // Waits are a few microseconds, less than it takes to put a thread to sleep and wake it.
  while (states_[branch].load(std::memory_order_acquire) != kDone) {
    if (failed_) return false;
    std::this_thread::yield();
  }
  return true;
}

}  // namespace pgo
