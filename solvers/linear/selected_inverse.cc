#include "pgobench/solvers/linear/selected_inverse.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "pgobench/solvers/linear/block_size.h"
#include "pgobench/solvers/linear/panel_kernels.h"
#include "pgobench/solvers/linear/pattern.h"

namespace pgo {
namespace {

// A supernode's window is the inverse over all its rows, as a dense symmetric matrix. The rows
// below its own are among its parent's, so this copies that part from the parent's window.
template <int B>
void GatherWindow(const Pattern& pattern, int s, const double* parent_window, double* window,
                  std::vector<int>* slots) {
  const Pattern::Supernode& node = pattern.supernodes[s];
  const std::span<const int> parent_rows = pattern.Rows(node.parent);
  slots->clear();
  auto found = parent_rows.begin();
  for (const int row : pattern.Rows(s).subspan(node.width)) {
    found = std::lower_bound(found, parent_rows.end(), row);
    slots->push_back(static_cast<int>(found - parent_rows.begin()));
  }
  const std::ptrdiff_t stride = node.height * B, parent_stride = std::ssize(parent_rows) * B;
  for (int column = 0; column < std::ssize(*slots); ++column) {
    const double* from = parent_window + (*slots)[column] * B * parent_stride;
    double* to = window + (node.width + column) * B * stride + node.width * B;
    for (const int slot : *slots) {
      for (int c = 0; c < B; ++c) {
        std::memcpy(to + c * stride, from + c * parent_stride + slot * B, B * sizeof(double));
      }
      to += B;
    }
    // Rounding leaves a diagonal block slightly asymmetric, which must not add up down the tree.
    double* diagonal = window + (node.width + column) * B * (stride + 1);
    for (int c = 0; c < B; ++c) {
      for (int r = 0; r < c; ++r) diagonal[r * stride + c] = diagonal[c * stride + r];
    }
  }
}

// to[row · to_stride + c] = from[c · from_stride + row], for B columns.
template <int B>
void CopyTransposed(const double* from, std::ptrdiff_t from_stride, int rows, double* to,
                    std::ptrdiff_t to_stride) {
  for (int row = 0; row < rows; ++row, to += to_stride) {
    for (int c = 0; c < B; ++c) to[c] = from[c * from_stride + row];
  }
}

// With Z = A⁻¹ and Z L = L⁻ᵀ, block column k of Z follows from the ones after it:
//   Z[after, k] = −Z[after, after] L[after, k] L[k, k]⁻¹,
//   Z[k, k] = (L[k, k]⁻ᵀ − Z[after, k]ᵀ L[after, k]) L[k, k]⁻¹.
template <int B>
void InvertSupernode(const Eigen::MatrixXd& l, double* window, double* scratch) {
  const int size = static_cast<int>(l.rows());
  const auto z = [&](int row, int column) -> double& {
    return window[static_cast<std::ptrdiff_t>(column) * size + row];
  };
  double* sums = scratch + static_cast<std::ptrdiff_t>(size + panel::kLanes<double>) * B;
  const int sums_stride = size + panel::kLanes<double>;
  for (int k = static_cast<int>(l.cols()) - B; k >= 0; k -= B) {
    const int after = k + B, count = size - after;
    double inverse[B][B] = {};  // Of L[k, k], by row.
    for (int r = 0; r < B; ++r) {
      inverse[r][r] = 1 / l(k + r, k + r);
      for (int c = 0; c < r; ++c) {
        for (int m = c; m < r; ++m)
          inverse[r][c] -= l(k + r, k + m) * inverse[m][c] * inverse[r][r];
      }
    }
    const double* below = l.data() + static_cast<std::ptrdiff_t>(k) * size + after;
    panel::ForRows<double>(0, count, [&]<int L>(int row) {
      for (int c = 0; c < B; ++c) {
        panel::Vector<double, L> y = {};
        for (int m = c; m < B; ++m) y -= panel::Load<L>(below + m * size + row) * inverse[m][c];
        panel::Store(scratch + c * size + row, y);
      }
    });
    if (count > 0) {
      // Yᵀ, for Y = −L[after, k] L[k, k]⁻¹, waits in the window's rows k, where Product can read
      // it.
      CopyTransposed<B>(scratch, size, count, &z(k, after), size);
      panel::Product<B>(&z(after, after), &z(k, after), size, count, count, sums, sums_stride);
      CopyTransposed<B>(sums, sums_stride, count, &z(k, after), size);
    }
    for (int c = 0; c < B; ++c) {
      double own[B] = {};
      panel::SubtractTransposedProduct<B>(scratch, size, count, sums + c * sums_stride, own);
      for (int r = 0; r < B; ++r) {
        z(k + r, k + c) = -own[r];
        for (int m = 0; m < B; ++m) z(k + r, k + c) += inverse[m][r] * inverse[m][c];
      }
      std::copy_n(sums + c * sums_stride, count, &z(k, k + c) + B);
    }
  }
}

// Calls visit(s, parent's window, its own) with parents first. A window is kept until its last
// child has read it. That child is the one with most descendants, so few are kept at any time.
template <class Visit>
void DescendWithWindows(const Pattern& pattern, int block_size, const Visit& visit) {
  // A stand-in root, at the index `count`, is the parent of the real ones.
  const int count = pattern.size();
  Buffer<int> weight(count + 1, 1), first_child(count + 1, -1), next_sibling(count, -1);
  for (int s = 0; s < count; ++s) {
    const int parent = pattern.supernodes[s].parent < 0 ? count : pattern.supernodes[s].parent;
    weight[parent] += weight[s];
    int& first = first_child[parent];
    int& place = first < 0 || weight[s] >= weight[first] ? first : next_sibling[first];
    next_sibling[s] = std::exchange(place, s);
  }

  std::vector<Buffer<double>> windows(std::bit_width(static_cast<unsigned>(count)) + 2);
  struct Pending {
    int supernode;
    int level;  // Of its parent's window.
    bool last;
  };
  std::vector<Pending> stack;
  const auto push_children = [&](int s, int level) {
    for (int child = first_child[s]; child >= 0; child = next_sibling[child]) {
      stack.push_back({child, level, child == first_child[s]});
    }
  };
  for (push_children(count, 0); !stack.empty();) {
    const auto [s, level, last] = stack.back();
    stack.pop_back();
    Buffer<double>& window = windows[level + 1];
    const std::size_t side = pattern.supernodes[s].height * block_size;
    window.clear();                                      // So that growing copies nothing.
    window.resize(side * side + panel::kLanes<double>);  // Products read a vector past the end.
    visit(s, windows[level].data(), window.data());
    if (last) window.swap(windows[level]);
    push_children(s, last ? level : level + 1);
  }
}

}  // namespace

SelectedInverse::SelectedInverse(const SupernodalCholesky& factor, int block_size)
    : pattern_(&factor.pattern()), block_size_(block_size), starts_{0} {
  starts_.reserve(pattern_->nodes() + 1);
  rows_.reserve(pattern_->nodes() + pattern_->entries.size());
  for (int column = 0; column < pattern_->nodes(); ++column) {
    rows_.push_back(column);
    for (const Pattern::Entry& entry : pattern_->Entries(column)) rows_.push_back(entry.row);
    const auto first = rows_.begin() + starts_.back();
    std::sort(first, rows_.end());
    rows_.erase(std::unique(first, rows_.end()), rows_.end());
    starts_.push_back(static_cast<int>(rows_.size()));
  }
  values_.resize(rows_.size() * block_size * block_size);

  std::vector<double> scratch(2 *
                              (pattern_->tallest * block_size + panel::kLanes<double>)*block_size);
  std::vector<int> slots;
  ForBlockSize(block_size, [&]<int B>() {
    DescendWithWindows(*pattern_, B, [&](int s, const double* parent_window, double* window) {
      const Pattern::Supernode& node = pattern_->supernodes[s];
      if (node.parent >= 0) GatherWindow<B>(*pattern_, s, parent_window, window, &slots);
      InvertSupernode<B>(factor.Panel(s), window, scratch.data());
      const std::span<const int> rows = pattern_->Rows(s);
      const std::ptrdiff_t stride = node.height * B;
      for (int column = 0; column < node.width; ++column) {
        for (std::size_t k = starts_[node.first + column]; k < starts_[node.first + column + 1];
             ++k) {
          const auto slot = std::ranges::lower_bound(rows, rows_[k]) - rows.begin();
          for (int c = 0; c < B; ++c) {
            std::memcpy(&values_[(k * B + c) * B], window + (column * B + c) * stride + slot * B,
                        B * sizeof(double));
          }
        }
      }
    });
  });
}

SelectedInverse::Block SelectedInverse::At(int row_node, int column_node) const {
  const int row = pattern_->position[row_node], column = pattern_->position[column_node];
  const auto [left, low] = std::minmax(row, column);
  const auto end = rows_.begin() + starts_[left + 1];
  const auto found = std::lower_bound(rows_.begin() + starts_[left], end, low);
  if (found == end || *found != low) throw std::out_of_range("the matrix has no such block");
  const std::ptrdiff_t size = block_size_;
  const double* from = &values_[(found - rows_.begin()) * size * size];
  Block block(size, size);
  for (int c = 0; c < size; ++c) {
    for (int r = 0; r < size; ++r) (row < column ? block(c, r) : block(r, c)) = from[c * size + r];
  }
  return block;
}

}  // namespace pgo
