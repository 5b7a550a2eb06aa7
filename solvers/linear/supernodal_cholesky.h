// The native factorization: left-looking, by supernodes, with the block size fixed at compile time.
#pragma once

#include <memory>

#include "pgobench/solvers/linear/cholesky.h"

namespace pgo {

enum class Precision {
  kDouble,
  kSingle,  // Twice as fast on wide panels, and good only as a preconditioner.
};

class SupernodalCholesky : public Cholesky {
 public:
  static std::unique_ptr<SupernodalCholesky> Make(std::shared_ptr<const Pattern> pattern,
                                                  int block_size,
                                                  Precision precision = Precision::kDouble,
                                                  int threads = 1);

  // A supernode's panel of L. What lies above its diagonal means nothing.
  virtual Eigen::MatrixXd Panel(int supernode) const = 0;
  virtual const Pattern& pattern() const = 0;
};

}  // namespace pgo
