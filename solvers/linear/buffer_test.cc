#include "pgobench/solvers/linear/buffer.h"

#include <algorithm>
#include <cstdint>
#include <random>
#include <span>

#include <gtest/gtest.h>

namespace pgo {
namespace {

TEST(PagePool, PartsNeverOverlapAndAllComeBack) {
  PagePool pool;
  void* const first = pool.Take(1);
  pool.GiveBack(first, 1);
  std::mt19937 engine(1);
  std::vector<std::span<char>> parts(24);
  const auto give_back = [&](int k) {
    // Each part's ends carry its number.
    EXPECT_TRUE(parts[k].front() == k && parts[k].back() == k);
    pool.GiveBack(parts[k].data(), parts[k].size());
  };
  for (int round = 0; round < 400; ++round) {
    const int k = static_cast<int>(engine() % parts.size());
    if (!parts[k].empty()) give_back(k);
    const std::size_t bytes = 1 + engine() % (round % 3 == 0 ? 12'000'000 : 5000);
    const std::span part(static_cast<char*>(pool.Take(bytes)), bytes);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(part.data()) % 64, 0);
    parts[k] = {};
    EXPECT_TRUE(std::ranges::none_of(parts, [&](std::span<char> other) {
      return std::less()(other.data(), part.data() + bytes) &&
             std::less()(part.data(), other.data() + other.size());
    }));
    parts[k] = part;
    part.front() = part.back() = static_cast<char>(k);
  }
  for (int k = 0; k < std::ssize(parts); ++k) give_back(k);
  EXPECT_EQ(pool.Take(8'000'000), first);
}

TEST(PagePool, ABufferOutlivesItsScope) {
  Buffer<int> kept;
  {
    const PagePool::Scope scope(std::size_t{1} << 30);
    kept = Buffer<int>(1000, 7);
  }
  EXPECT_EQ(PagePool::Current(), nullptr);
  kept.resize(100'000, 7);
  EXPECT_EQ(std::ranges::count(kept, 7), 100'000);
}

}  // namespace
}  // namespace pgo
