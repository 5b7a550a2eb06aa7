#pragma once

#include <Eigen/Core>

#include "pgobench/solvers/linear/buffer.h"

namespace pgo {

// A base, so that the numbers exist before the map of them does.
struct BufferedNumbers {
  Buffer<double> numbers;
};

// An Eigen matrix of unchanging size in a Buffer. It starts with no values.
template <class Plain>
class Buffered : private BufferedNumbers, public Eigen::Map<Plain> {
 public:
  explicit Buffered(Eigen::Index rows, Eigen::Index columns = 1)
      : BufferedNumbers{Buffer<double>(rows * columns)},
        Eigen::Map<Plain>(numbers.data(), rows, columns) {}
  Buffered(const Buffered&) = delete;

  Buffered& operator=(const Buffered& other) {
    Eigen::Map<Plain>::operator=(other);
    return *this;
  }
  using Eigen::Map<Plain>::operator=;
};

using BufferVector = Buffered<Eigen::VectorXd>;
using BufferMatrix = Buffered<Eigen::MatrixXd>;

}  // namespace pgo
