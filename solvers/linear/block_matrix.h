#pragma once

#include <span>

#include <Eigen/Core>

#include "pgobench/solvers/linear/buffer.h"

namespace pgo {

// The block at (first, second) of a symmetric matrix, and so its transpose at (second, first).
struct BlockPair {
  int first = 0;
  int second = 0;
};

// A sparse symmetric matrix of square blocks, shaped like a graph: a diagonal block per node and
// a block per pair. Pairs may repeat, in either order, and then add up. A pair that joins a node
// to itself is ignored. Blocks are column-major, and diagonal ones are stored whole.
class BlockMatrix {
 public:
  // All zeros. The block size is 1, 2, 3, 4, 6 or 7. The pairs must outlive the matrix.
  BlockMatrix(int block_size, int nodes, std::span<const BlockPair> pairs);

  int block_size() const { return block_size_; }
  int nodes() const { return nodes_; }
  Eigen::Index rows() const { return Eigen::Index{nodes_} * block_size_; }
  std::span<const BlockPair> pairs() const { return pairs_; }

  // Name the block size, as in Diagonal<3>(node), for fixed-size arithmetic.
  template <int N = Eigen::Dynamic>
  Eigen::Map<Eigen::Matrix<double, N, N>> Diagonal(int node) {
    return {values_.data() + Offset(node), block_size_, block_size_};
  }
  template <int N = Eigen::Dynamic>
  Eigen::Map<const Eigen::Matrix<double, N, N>> Diagonal(int node) const {
    return {values_.data() + Offset(node), block_size_, block_size_};
  }
  template <int N = Eigen::Dynamic>
  Eigen::Map<Eigen::Matrix<double, N, N>> OffDiagonal(int pair) {
    return Diagonal<N>(nodes_ + pair);
  }
  template <int N = Eigen::Dynamic>
  Eigen::Map<const Eigen::Matrix<double, N, N>> OffDiagonal(int pair) const {
    return Diagonal<N>(nodes_ + pair);
  }

  void SetZero();
  // The scalar diagonal.
  Eigen::VectorXd Diagonal() const;
  void SetDiagonal(const Eigen::VectorXd& diagonal);
  // product = this · x, column by column.
  void Multiply(const Eigen::Ref<const Eigen::MatrixXd>& x, Eigen::Ref<Eigen::MatrixXd> product,
                int threads = 1) const;
  Eigen::MatrixXd ToDense() const;

 private:
  std::size_t Offset(int block) const {
    return static_cast<std::size_t>(block) * block_size_ * block_size_;
  }

  int block_size_;
  int nodes_;
  std::span<const BlockPair> pairs_;
  Buffer<double> values_;  // The diagonal blocks, then the pairs'.
};

}  // namespace pgo
