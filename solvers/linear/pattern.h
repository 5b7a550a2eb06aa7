// The structure of a supernodal Cholesky factor, counted in blocks.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "pgobench/solvers/linear/cholesky.h"

namespace pgo {

// Rows and columns are positions in the elimination order. A supernode is a run of columns that
// share their rows; it is stored as one dense column-major panel, its own columns' rows first.
class Pattern {
 public:
  struct Supernode {
    int first = 0;   // Column.
    int width = 0;   // Columns.
    int height = 0;  // Rows, the supernode's own included.
    int parent = -1;
    int branch = 0;
    std::size_t rows = 0;  // Offsets into the lists below.
    std::size_t updates = 0;
    std::size_t panel = 0;  // The blocks in all panels before this one.
  };

  // The rows [begin, end) of an earlier supernode's panel are columns of this one.
  struct Update {
    int source = 0;
    int begin = 0;
    int end = 0;
  };

  // A pair of the matrix, in the lower triangle.
  struct Entry {
    int pair = 0;
    int row = 0;
  };

  // The unit of a thread's work: the supernodes [begin, end). It is a path up the tree, or whole
  // subtrees under one parent.
  struct Branch {
    int begin = 0;
    int end = 0;
    int parent = -1;
    int first_child = -1;
    int next_sibling = -1;
    // The later rows that it may change are `carry_size` of `rows`, from `carry_rows` on.
    int carry_size = 0;
    std::size_t carry_rows = 0;
    std::size_t carry = 0;  // The sum of carry_size over the branches before this one.
  };

  int nodes() const { return static_cast<int>(order.size()); }
  int size() const { return static_cast<int>(supernodes.size()) - 1; }
  std::size_t blocks() const { return supernodes.back().panel; }
  std::span<const int> Rows(int s) const {
    return {rows.data() + supernodes[s].rows, static_cast<std::size_t>(supernodes[s].height)};
  }
  std::span<const Update> Updates(int s) const {
    return {updates.data() + supernodes[s].updates, updates.data() + supernodes[s + 1].updates};
  }
  std::span<const Entry> Entries(int column) const {
    return {entries.data() + entry_starts[column], entries.data() + entry_starts[column + 1]};
  }
  // Floating-point operations of one factorization.
  double Flops(int block_size) const { return work * block_size * block_size * block_size; }

  std::vector<BlockPair> pairs;
  Buffer<int> order;             // The node at each position.
  Buffer<int> position;          // Of each node.
  Buffer<int> supernode_of;      // Each column's.
  Buffer<Supernode> supernodes;  // Children before parents, and then a sentinel.
  Buffer<int> rows;
  Buffer<Update> updates;
  Buffer<int> entry_starts;
  Buffer<Entry> entries;
  Buffer<Branch> branches;  // Children before parents. A small factor is a single one.
  Buffer<int> schedule;     // The branches, in the order that threads take them.
  std::size_t carried = 0;  // The sum over all branches.
  int tallest = 0;          // The largest height.
  double work = 0;          // The sum of the squared column counts.
};

// Throws SolveError if a factor of this many blocks would not fit in the machine's memory.
void RequireFactorFits(double blocks, int block_size);

}  // namespace pgo
