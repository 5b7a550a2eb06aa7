#pragma once

#include <cstddef>

#include "pgobench/solvers/linear/pattern.h"

namespace pgo {

// A supernode's panel of the factor, in blocks of B × B. Rows and columns count blocks.
template <int B, class T>
struct PanelView {
  PanelView(const Pattern& pattern, T* values, int s) {
    const Pattern::Supernode& node = pattern.supernodes[s];
    data = values + node.panel * B * B;
    stride = node.height * B;
    rows = pattern.rows.data() + node.rows;
    first = node.first;
    width = node.width;
    height = node.height;
  }

  T* Block(int row, int column = 0) const { return data + column * B * stride + row * B; }

  // A short single column, as along bare odometry. Work on it goes block by block: each load then
  // matches one recent store, and need not wait for that to reach the cache.
  bool IsShort() const { return B <= 3 && width == 1 && height <= 12; }

  T* data;
  std::ptrdiff_t stride;
  const int* rows;
  int first, width, height;
};

}  // namespace pgo
