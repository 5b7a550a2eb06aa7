#include "pgobench/solvers/linear/threads.h"

#include <algorithm>
#include <map>

#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/partitioner.h>
#include <tbb/task_arena.h>

namespace pgo {

int ThreadsWorthWaking(int threads, double numbers) {
  constexpr double kNumbersPerThread = 4e4;  // About 20 µs, several times the cost of a hand-over.
  if (threads == 1) return 1;
  const int cores = std::min(threads, tbb::info::default_concurrency());
  return static_cast<int>(std::clamp<double>(numbers / kNumbersPerThread, 1, cores));
}

void ForEachThread(int threads, const std::function<void(int thread)>& work) {
  if (threads == 1) return work(0);
  // Kept, because an arena's threads stay awake between loops, and a new one's have to be woken.
  thread_local std::map<int, tbb::task_arena> arenas;
  arenas.try_emplace(threads, threads).first->second.execute([&] {
    tbb::parallel_for(0, threads, work, tbb::static_partitioner());
  });
}

}  // namespace pgo
