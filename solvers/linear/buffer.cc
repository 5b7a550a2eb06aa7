#include "pgobench/solvers/linear/buffer.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <new>

#include <sys/mman.h>

namespace pgo {
namespace {

constexpr std::size_t kHugePage = 2 << 20;
constexpr std::size_t kCacheLine = 64;
// Only the pages that are touched take memory.
constexpr std::size_t kSharedRegion = 16 * kHugePage;
// A larger array gets a region to itself, which the system has back as soon as it is free.
constexpr std::size_t kLargestShared = 4 * kHugePage;
// Clearing one huge page takes as long as the faults of 100 KiB, but it is 2 MiB of memory.
constexpr std::size_t kLeastPooledJob = kHugePage / 8;

#ifdef __SANITIZE_ADDRESS__
constexpr bool kPoolsAreOn = false;  // The sanitizer sees overruns only on the heap.
#else
constexpr bool kPoolsAreOn = true;
#endif

thread_local std::shared_ptr<PagePool> current_pool;

std::size_t RoundedUp(std::size_t bytes, std::size_t unit) {
  return std::max(unit, (bytes + unit - 1) / unit * unit);
}

// The taker maps each huge page. Threads that came to one together would each have a page cleared
// for it, and a core that only ever takes pages never gets a recently used one.
char* Touched(char* memory, std::size_t bytes) {
  for (std::size_t k = 0; k < bytes; k += kHugePage) memory[k] = 0;
  memory[bytes - 1] = 0;
  return memory;
}

}  // namespace

struct PagePool::State {
  // A mapping that holds `bytes` from the boundary of a huge page on.
  class Region {
   public:
    explicit Region(std::size_t bytes)
        : size_(bytes + kHugePage),
          mapping_(
              mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
      if (mapping_ == MAP_FAILED) throw std::bad_alloc();
      madvise(mapping_, size_, MADV_HUGEPAGE);  // Where it is refused, small pages do the same job.
    }
    ~Region() { munmap(mapping_, size_); }
    Region(const Region&) = delete;
    Region& operator=(const Region&) = delete;

    char* begin() const {
      void* aligned = mapping_;
      std::size_t room = size_;
      return static_cast<char*>(std::align(kHugePage, size_ - kHugePage, aligned, room));
    }

   private:
    std::size_t size_;
    void* mapping_;
  };

  char* AddRegion(std::size_t bytes) {
    auto region = std::make_unique<Region>(bytes);
    char* begin = region->begin();
    regions[begin] = std::move(region);
    return begin;
  }

  std::mutex mutex;
  std::map<char*, std::unique_ptr<Region>> regions;
  // The sizes of the free spans in the shared regions.
  std::map<char*, std::size_t> free;
  // The shared regions, oldest first. Filling them in that order touches the fewest pages.
  std::vector<char*> shared;
};

PagePool::PagePool() : state_(std::make_unique<State>()) {}
PagePool::~PagePool() = default;

void* PagePool::Take(std::size_t bytes) {
  const std::scoped_lock lock(state_->mutex);
  if (bytes > kLargestShared) return Touched(state_->AddRegion(RoundedUp(bytes, kHugePage)), bytes);
  bytes = RoundedUp(bytes, kCacheLine);
  std::map<char*, std::size_t>& free = state_->free;
  for (std::size_t region = 0;; ++region) {
    if (region == state_->shared.size()) {
      free[state_->shared.emplace_back(state_->AddRegion(kSharedRegion))] = kSharedRegion;
    }
    char* const begin = state_->shared[region];
    const auto end = free.lower_bound(begin + kSharedRegion);
    const auto span = std::find_if(free.lower_bound(begin), end,
                                   [&](const auto& each) { return each.second >= bytes; });
    if (span == end) continue;
    const auto [memory, size] = *span;
    if (size > bytes) free[memory + bytes] = size - bytes;
    free.erase(span);
    return Touched(memory, bytes);
  }
}

void PagePool::GiveBack(void* memory, std::size_t bytes) {
  const std::scoped_lock lock(state_->mutex);
  if (bytes > kLargestShared) {
    state_->regions.erase(static_cast<char*>(memory));
    return;
  }
  std::map<char*, std::size_t>& free = state_->free;
  const auto join_next = [&](auto span) {
    const auto next = std::next(span);
    if (next == free.end() || span->first + span->second != next->first) return;
    span->second += next->second;
    free.erase(next);
  };
  const auto span = free.emplace(static_cast<char*>(memory), RoundedUp(bytes, kCacheLine)).first;
  join_next(span);
  if (span != free.begin()) join_next(std::prev(span));
}

PagePool::Scope::Scope(std::size_t expected_bytes) : enclosing_(current_pool) {
  if (kPoolsAreOn && !current_pool && expected_bytes >= kLeastPooledJob) {
    current_pool = std::make_shared<PagePool>();
  }
}

PagePool::Scope::~Scope() { current_pool = std::move(enclosing_); }

std::shared_ptr<PagePool> PagePool::Current() { return current_pool; }

}  // namespace pgo
