#include "pgobench/solvers/linear/block_matrix.h"

#include <algorithm>

#include "pgobench/solvers/linear/block_size.h"
#include "pgobench/solvers/linear/panel_kernels.h"
#include "pgobench/solvers/linear/threads.h"

namespace pgo {

namespace {

template <int N>
void MultiplyRows(const BlockMatrix& matrix, Share own, const double* __restrict x,
                  double* __restrict product) {
  // The kernels subtract, so the sum is formed with the opposite sign.
  for (std::ptrdiff_t node = own.begin; node < own.end; ++node) {
    double sum[N] = {};
    panel::SubtractProduct<N>(matrix.Diagonal<N>(node).data(), N, N, x + node * N, sum);
    std::memcpy(product + node * N, sum, sizeof(sum));
  }
  for (int pair = 0; pair < std::ssize(matrix.pairs()); ++pair) {
    const std::ptrdiff_t first = matrix.pairs()[pair].first, second = matrix.pairs()[pair].second;
    if (first == second) continue;
    const double* block = matrix.OffDiagonal<N>(pair).data();
    if (own.Holds(first))
      panel::SubtractProduct<N>(block, N, N, x + second * N, product + first * N);
    if (own.Holds(second)) {
      double back[N] = {};
      panel::SubtractTransposedBlockProduct<N>(block, N, x + first * N, back);
      simd::Add<N>(back, product + second * N);
    }
  }
  for (std::ptrdiff_t k = own.begin * N; k < own.end * N; ++k) product[k] = -product[k];
}

}  // namespace

BlockMatrix::BlockMatrix(int block_size, int nodes, std::span<const BlockPair> pairs)
    : block_size_(block_size),
      nodes_(nodes),
      pairs_(pairs),
      values_(Offset(nodes + static_cast<int>(pairs.size())), 0.0) {}

void BlockMatrix::SetZero() { std::ranges::fill(values_, 0.0); }

Eigen::VectorXd BlockMatrix::Diagonal() const {
  Eigen::VectorXd diagonal(rows());
  for (int node = 0; node < nodes_; ++node) {
    for (int k = 0; k < block_size_; ++k) diagonal[node * block_size_ + k] = Diagonal(node)(k, k);
  }
  return diagonal;
}

void BlockMatrix::SetDiagonal(const Eigen::VectorXd& diagonal) {
  for (int node = 0; node < nodes_; ++node) {
    for (int k = 0; k < block_size_; ++k) Diagonal(node)(k, k) = diagonal[node * block_size_ + k];
  }
}

void BlockMatrix::Multiply(const Eigen::Ref<const Eigen::MatrixXd>& x,
                           Eigen::Ref<Eigen::MatrixXd> product, int threads) const {
  ForBlockSize(block_size_, [&]<int N>() {
    ForEachShare(ThreadsWorthWaking(threads, values_.size()), nodes_, [&](Share own) {
      for (Eigen::Index column = 0; column < x.cols(); ++column) {
        MultiplyRows<N>(*this, own, x.col(column).data(), product.col(column).data());
      }
    });
  });
}

Eigen::MatrixXd BlockMatrix::ToDense() const {
  Eigen::MatrixXd dense(rows(), rows());
  Multiply(Eigen::MatrixXd::Identity(rows(), rows()), dense);
  return dense;
}

}  // namespace pgo
