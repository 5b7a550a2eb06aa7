#include "pgobench/solvers/linear/samples.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "pgobench/solvers/linear/block_size.h"
#include "pgobench/solvers/linear/panel_kernels.h"
#include "pgobench/solvers/linear/pattern.h"

namespace pgo {
namespace {

// Back-substitution of one supernode, for a vector's worth of the samples that start at `x`.
template <int B>
void ColourSupernode(const Eigen::MatrixXd& l, std::span<const int> rows, double* x) {
  constexpr int kLanes = panel::kLanes<double>;
  const auto unknown = [&](int row, int k) {
    return x + (std::ptrdiff_t{rows[row]} * B + k) * kSamplesAtOnce;
  };
  for (int column = static_cast<int>(l.cols()) / B - 1; column >= 0; --column) {
    panel::Vector<double> sums[B];
    for (int c = 0; c < B; ++c) sums[c] = panel::Load<kLanes>(unknown(column, c));
    for (int row = column + 1; row < std::ssize(rows); ++row) {
      for (int r = 0; r < B; ++r) {
        const auto known = panel::Load<kLanes>(unknown(row, r));
        for (int c = 0; c < B; ++c) sums[c] -= known * l(row * B + r, column * B + c);
      }
    }
    for (int r = B - 1; r >= 0; --r) {
      sums[r] *= 1 / l(column * B + r, column * B + r);
      panel::Store(unknown(column, r), sums[r]);
      for (int c = 0; c < r; ++c) sums[c] -= sums[r] * l(column * B + r, column * B + c);
    }
  }
}

}  // namespace

// The bits go to one sample after another, in the nodes' own order, and so do not depend on the
// factor's. Every eighth sample starts on a new word.
void DrawSigns(const Pattern& pattern, int block_size, std::mt19937_64* bits, SampleRows* samples) {
  constexpr int kGroup = 8;
  const std::size_t unknowns = std::size_t{1} * pattern.nodes() * block_size;
  const std::size_t group_words = (kGroup * unknowns + 63) / 64;
  std::vector<std::uint64_t> words(kSamplesAtOnce / kGroup * group_words);
  std::ranges::generate(words, std::ref(*bits));
  Eigen::Array<std::size_t, kSamplesAtOnce, 1> first_bits;
  for (int sample = 0; sample < kSamplesAtOnce; ++sample) {
    first_bits[sample] = sample / kGroup * group_words * 64 + sample % kGroup * unknowns;
  }
  samples->resize(kSamplesAtOnce, unknowns);
  double* sign = samples->data();
  for (const std::size_t node : pattern.order) {
    for (int k = 0; k < block_size; ++k) {
      for (const std::size_t first : first_bits) {
        const std::size_t bit = first + node * block_size + k;
        *sign++ = 2 * static_cast<int>(words[bit / 64] >> bit % 64 & 1) - 1;
      }
    }
  }
}

void ColourSamples(const SupernodalCholesky& factor, int block_size, SampleRows* samples) {
  const Pattern& pattern = factor.pattern();
  ForBlockSize(block_size, [&]<int B>() {
    for (int s = pattern.size() - 1; s >= 0; --s) {
      const Eigen::MatrixXd l = factor.Panel(s);
      for (int first = 0; first < kSamplesAtOnce; first += panel::kLanes<double>) {
        ColourSupernode<B>(l, pattern.Rows(s), samples->data() + first);
      }
    }
  });
}

}  // namespace pgo
