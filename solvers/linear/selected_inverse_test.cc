#include "pgobench/solvers/linear/selected_inverse.h"

#include <random>

#include <gtest/gtest.h>

#include "pgobench/solvers/linear/pattern.h"

namespace pgo {
namespace {

// A balanced tree keeps the most windows at once, and the random pairs give cut supernodes.
TEST(SelectedInverse, MatchesSolvesOnBushyAndHeavilyFilledFactors) {
  constexpr int kNodes = 511;
  std::mt19937 engine(3);
  for (const int extra : {0, 40, 1000}) {
    std::vector<BlockPair> pairs;
    for (int node = 1; node < kNodes; ++node) pairs.push_back({node, (node - 1) / 2});
    for (int k = 0; k < extra; ++k) {
      pairs.push_back({static_cast<int>(engine() % kNodes), static_cast<int>(engine() % kNodes)});
    }
    const auto pattern = Analyze(kNodes, pairs, 1);
    BlockMatrix matrix(1, kNodes, PairsOf(*pattern));
    for (int node = 0; node < kNodes; ++node) matrix.Diagonal(node)(0, 0) = 0.1;
    for (int pair = 0; pair < std::ssize(pairs); ++pair) {
      matrix.OffDiagonal(pair)(0, 0) = -1;
      for (const int node : {pairs[pair].first, pairs[pair].second}) ++matrix.Diagonal(node)(0, 0);
    }
    const auto factor = SupernodalCholesky::Make(pattern, 1);
    ASSERT_TRUE(factor->Factorize(matrix));
    Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(kNodes, kNodes);
    factor->Solve(inverse);
    const SelectedInverse selected(*factor, 1);
    for (const auto [a, b] : pairs) {
      EXPECT_NEAR(selected.At(a, b)(0, 0), inverse(a, b), 1e-12);
      EXPECT_NEAR(selected.At(a, a)(0, 0), inverse(a, a), 1e-12);
    }
  }
}

}  // namespace
}  // namespace pgo
