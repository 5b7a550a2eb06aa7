// Splitting a loop among threads. Callers arrange that each number is summed by one thread and in
// one order, so that the count of threads never changes a bit of an answer.
#pragma once

#include <cstdint>
#include <functional>

namespace pgo {

// A run of indices.
struct Share {
  int begin = 0;
  int end = 0;

  bool Holds(int index) const { return begin <= index && index < end; }
};

// How many of the threads a loop that streams this many numbers can repay. At least 1, and never
// more than the cores that the process may use.
int ThreadsWorthWaking(int threads, double numbers);

// Calls work(thread) once for each thread in [0, threads), side by side where cores are free.
void ForEachThread(int threads, const std::function<void(int thread)>& work);

// Covers [0, size) with one share for each thread.
template <class Work>
void ForEachShare(int threads, int size, const Work& work) {
  const auto edge = [&](std::int64_t k) { return static_cast<int>(size * k / threads); };
  ForEachThread(threads, [&](int thread) { work(Share{edge(thread), edge(thread + 1)}); });
}

}  // namespace pgo
