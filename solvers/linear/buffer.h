// Working memory for the solvers' large arrays.
//
// Touching fresh memory takes a page fault for every 4 KiB, and those were a third of a solve's
// time. A huge page takes one for 2 MiB, and is twenty times cheaper by the byte.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace pgo {

// Hands out parts of regions that the system is asked to back with huge pages, and reuses what is
// given back. All of it returns to the system with the pool. Any thread may call it.
class PagePool {
 public:
  PagePool();
  ~PagePool();

  // Aligned to a cache line. Throws std::bad_alloc.
  void* Take(std::size_t bytes);
  void GiveBack(void* memory, std::size_t bytes);

  // While one lives, the Buffers that its thread makes draw on one pool. They may outlive it.
  class Scope {
   public:
    // A job that needs far less than a huge page is better off on the heap, and gets no pool.
    explicit Scope(std::size_t expected_bytes);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    std::shared_ptr<PagePool> enclosing_;
  };
  // Null outside a Scope.
  static std::shared_ptr<PagePool> Current();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

template <class T>
struct BufferAllocator {
  using value_type = T;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;

  BufferAllocator() = default;
  BufferAllocator(const BufferAllocator&) = default;  // Moving must not take the pool away.
  BufferAllocator& operator=(const BufferAllocator&) = default;
  template <class U>
  BufferAllocator(const BufferAllocator<U>& other) : pool(other.pool) {}

  T* allocate(std::size_t count) {
    return pool ? static_cast<T*>(pool->Take(count * sizeof(T)))
                : std::allocator<T>().allocate(count);
  }
  void deallocate(T* memory, std::size_t count) {
    pool ? pool->GiveBack(memory, count * sizeof(T))
         : std::allocator<T>().deallocate(memory, count);
  }
  template <class U>
  void construct(U* place) {
    ::new (place) U;
  }
  bool operator==(const BufferAllocator&) const = default;

  std::shared_ptr<PagePool> pool = PagePool::Current();
};

// A vector on the current pool. Unlike std::vector's, its numbers start with no value unless they
// are given one: Buffer<int>(size, 0).
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

}  // namespace pgo
