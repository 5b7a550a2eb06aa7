// Triangular solves with a supernodal factor.
#pragma once

#include <algorithm>

#include <Eigen/Core>

#include "pgobench/solvers/linear/panel_kernels.h"
#include "pgobench/solvers/linear/panel_view.h"
#include "pgobench/solvers/linear/tree_schedule.h"

namespace pgo {

// On the way to the roots, a branch sums what it subtracts from later rows apart, and carries that
// to its parent. No two threads then write to one row, and each row's sum has one order.
template <int B, class T>
class Substitution {
 public:
  // Columns are taken a few at a time, so that each panel is fetched once for all of them.
  static constexpr int kMostColumns = 4;

  Substitution(const Pattern& pattern, const T* factor, int threads,
               Eigen::Ref<Eigen::MatrixXd> columns)
      : pattern_(pattern),
        factor_(factor),
        columns_(columns),
        count_(static_cast<int>(columns.cols())),
        size_(columns.rows()),
        walk_(pattern, threads),
        x_(size_ * count_),
        carries_(pattern.carried * B * count_),
        scratch_size_(pattern.tallest * B + (pattern.carried > 0 ? size_ * count_ : 0) + kGap),
        scratch_(scratch_size_ * threads) {}

  // columns ← L⁻ᵀ L⁻¹ columns.
  void Run() {
    walk_.Run(TreeWalk::kTowardsRoots, [&](int b, int thread) {
      const Pattern::Branch& branch = pattern_.branches[b];
      ForOwnNumbers(branch, [](double outer, T& inner) { inner = static_cast<T>(outer); });
      ForwardBranch(branch, &scratch_[scratch_size_ * thread]);
      return true;
    });
    walk_.Run(TreeWalk::kTowardsLeaves, [&](int b, int thread) {
      const Pattern::Branch& branch = pattern_.branches[b];
      if (branch.parent >= 0) walk_.WaitFor(branch.parent);
      for (int s = branch.end - 1; s >= branch.begin; --s) {
        for (int c = 0; c < count_; ++c) {
          Backward({pattern_, factor_, s}, &x_[c * size_], &scratch_[scratch_size_ * thread]);
        }
      }
      ForOwnNumbers(branch, [](double& outer, T inner) { outer = inner; });
      return true;
    });
  }

 private:
  using View = PanelView<B, const T>;
  static constexpr int kGap = 64 / sizeof(T);  // So that threads' scratches share no cache line.

  // Where a branch keeps each row of one column.
  struct Rows {
    T* own;
    T* later;
    int end;  // Of its own.

    T* operator[](int row) const { return (row < end ? own : later) + std::ptrdiff_t{row} * B; }
  };

  template <class Visit>
  void ForOwnNumbers(const Pattern::Branch& branch, Visit visit) {
    const int begin = pattern_.supernodes[branch.begin].first,
              end = pattern_.supernodes[branch.end].first;
    for (int c = 0; c < count_; ++c) {
      double* __restrict outer = columns_.col(c).data();
      T* __restrict inner = &x_[c * size_];
      for (std::ptrdiff_t at = begin; at < end; ++at) {
        const std::ptrdiff_t node = pattern_.order[at];
        for (int k = 0; k < B; ++k) visit(outer[node * B + k], inner[at * B + k]);
      }
    }
  }

  // Calls visit(column, row, block) on each block of a branch's carry.
  template <class Visit>
  void ForCarry(const Pattern::Branch& branch, Visit visit) {
    const int* rows = pattern_.rows.data() + branch.carry_rows;
    T* block = carries_.data() + branch.carry * B * count_;
    for (int c = 0; c < count_; ++c) {
      for (int k = 0; k < branch.carry_size; ++k, block += B) visit(c, rows[k], block);
    }
  }

  void ForwardBranch(const Pattern::Branch& branch, T* scratch) {
    Rows rows[kMostColumns];
    for (int c = 0; c < count_; ++c) {
      T* later = branch.parent < 0 ? nullptr : scratch + pattern_.tallest * B + c * size_;
      rows[c] = {&x_[c * size_], later, pattern_.supernodes[branch.end].first};
    }
    ForCarry(branch, [&](int c, int row, T*) { std::fill_n(rows[c][row], B, 0); });
    for (int child = branch.first_child; child >= 0;
         child = pattern_.branches[child].next_sibling) {
      walk_.WaitFor(child);
      ForCarry(pattern_.branches[child],
               [&](int c, int row, T* block) { simd::Add<B>(block, rows[c][row]); });
    }
    for (int s = branch.begin; s < branch.end; ++s) {
      for (int c = 0; c < count_; ++c) Forward({pattern_, factor_, s}, rows[c], scratch);
    }
    ForCarry(branch, [&](int c, int row, T* block) { CopyBlock(rows[c][row], block); });
  }

  // Not simd::Copy: the solves work on scalars, and packing those would lengthen their chains.
  static void CopyBlock(const T* from, T* to) {
    for (int k = 0; k < B; ++k) to[k] = from[k];
  }

  [[gnu::always_inline]] static void Forward(const View& l, Rows x, T* __restrict gathered) {
    T own[B];
    if (l.width == 1) {
      CopyBlock(x.own + l.first * B, own);
      panel::SolveLowerBlock<B>(l.data, l.stride, own);
      CopyBlock(own, x.own + l.first * B);
      for (int row = 1; row < l.height; ++row) {
        panel::SubtractProduct<B>(l.Block(row), l.stride, B, own, x[l.rows[row]]);
      }
      return;
    }
    for (int row = 0; row < l.height; ++row) CopyBlock(x[l.rows[row]], gathered + row * B);
    for (int k = 0; k < l.width; ++k) {
      CopyBlock(gathered + k * B, own);
      panel::SolveLowerBlock<B>(l.Block(k, k), l.stride, own);
      CopyBlock(own, x.own + (l.first + k) * B);
      panel::SubtractProduct<B>(l.Block(k + 1, k), l.stride, (l.height - k - 1) * B, own,
                                gathered + (k + 1) * B);
    }
    for (int row = l.width; row < l.height; ++row) CopyBlock(gathered + row * B, x[l.rows[row]]);
  }

  [[gnu::always_inline]] static void Backward(const View& l, T* __restrict x,
                                              T* __restrict gathered) {
    T own[B];
    if (l.IsShort() || (l.width == 1 && l.height <= 4)) {
      CopyBlock(x + l.first * B, own);
      // The nearest row comes last, as it has only just been solved for.
      for (int row = l.height - 1; row > 0; --row) {
        panel::SubtractTransposedBlockProduct<B>(l.Block(row), l.stride, x + l.rows[row] * B, own);
      }
      panel::SolveUpperBlock<B>(l.data, l.stride, own);
      CopyBlock(own, x + l.first * B);
      return;
    }
    for (int row = l.width; row < l.height; ++row) {
      CopyBlock(x + l.rows[row] * B, gathered + row * B);
    }
    for (int k = l.width - 1; k >= 0; --k) {
      CopyBlock(x + (l.first + k) * B, own);
      panel::SubtractTransposedProduct<B>(l.Block(k + 1, k), l.stride, (l.height - k - 1) * B,
                                          gathered + (k + 1) * B, own);
      panel::SolveUpperBlock<B>(l.Block(k, k), l.stride, own);
      CopyBlock(own, gathered + k * B);
      CopyBlock(own, x + (l.first + k) * B);
    }
  }

  const Pattern& pattern_;
  const T* factor_;
  Eigen::Ref<Eigen::MatrixXd> columns_;
  int count_;
  std::size_t size_;
  TreeWalk walk_;
  Buffer<T> x_;  // The columns, in the order of elimination.
  Buffer<T> carries_;
  // For each thread: the rows of one panel, and then the later rows of each column.
  std::size_t scratch_size_;
  Buffer<T> scratch_;
};

}  // namespace pgo
