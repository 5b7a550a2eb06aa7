#pragma once

#include <algorithm>
#include <span>

namespace pgo {

// Of an even count, the higher of the middle two. Reorders the values, of which there must be some.
inline double MedianInPlace(std::span<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace pgo
