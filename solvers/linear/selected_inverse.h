#pragma once

#include "pgobench/solvers/linear/buffer.h"
#include "pgobench/solvers/linear/supernodal_cholesky.h"

namespace pgo {

// The blocks of A⁻¹ where A has blocks, by Takahashi's recurrence. It takes about twice as long as
// the factorization. The factor must outlive this.
class SelectedInverse {
 public:
  using Block = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::DontAlign, 7, 7>;

  SelectedInverse(const SupernodalCholesky& factor, int block_size);

  // The two nodes are one, or a pair that the pattern uses.
  Block At(int row_node, int column_node) const;

 private:
  const Pattern* pattern_;
  int block_size_;
  // The lower triangle by columns, in the factor's order.
  Buffer<int> starts_;
  Buffer<int> rows_;
  Buffer<double> values_;
};

}  // namespace pgo
