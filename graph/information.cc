#include "pgobench/graph/information.h"

#include <array>
#include <cmath>
#include <stdexcept>

namespace pgo {
namespace {

// A pivot below this share of its diagonal entry is rounding. Real, nearly singular matrices
// (condition 3e9 in the parking garage) stay well above it.
constexpr double kZeroPivot = 1e-13;

// Cholesky that takes the pivot with the largest share of its diagonal entry left, so that it
// reveals the rank whatever the units. Returns the rank, and the rows of the factor if asked.
int PivotedCholesky(const Information& information, SmallMatrix* root) {
  const int dim = information.dim();
  std::array<std::array<double, 7>, 7> rest;
  std::array<double, 7> inverse_diagonal;
  for (int row = 0; row < dim; ++row) {
    for (int column = 0; column < dim; ++column) rest[row][column] = information(row, column);
    inverse_diagonal[row] = rest[row][row] > 0 ? 1 / rest[row][row] : 0;
  }
  for (int rank = 0; rank < dim; ++rank) {
    int pivot = -1;
    double best = kZeroPivot;
    for (int k = 0; k < dim; ++k) {
      if (const double share = rest[k][k] * inverse_diagonal[k]; share > best) {
        best = share;
        pivot = k;
      }
    }
    if (pivot < 0) return rank;
    inverse_diagonal[pivot] = 0;
    const std::array<double, 7> line = rest[pivot];
    const double inverse = 1 / line[pivot];
    for (int row = 0; row < dim; ++row) {
      if (root != nullptr) (*root)(rank, row) = line[row] * std::sqrt(inverse);
      const double factor = line[row] * inverse;
      if (factor == 0) continue;
      for (int column = 0; column < dim; ++column) rest[row][column] -= factor * line[column];
    }
  }
  return dim;
}

// The common case, at a tenth of the price. The pivots' shares multiply to the same determinant in
// any order, and none is above 1, so none can be below it.
template <int N>
bool IsPlainlyDefinite(const double* upper) {
  double rest[N][N], diagonal[N];
#pragma GCC unroll 7
  for (int row = 0; row < N; ++row) {
    diagonal[row] = *upper;
#pragma GCC unroll 7
    for (int column = row; column < N; ++column) rest[row][column] = *upper++;
  }
  double determinant = 1;  // Of the matrix scaled to a unit diagonal.
#pragma GCC unroll 7
  for (int k = 0; k < N; ++k) {
    if (!(rest[k][k] > 0)) return false;
    determinant *= rest[k][k] / diagonal[k];
#pragma GCC unroll 7
    for (int row = k + 1; row < N; ++row) {
      const double factor = rest[k][row] / rest[k][k];
#pragma GCC unroll 7
      for (int column = row; column < N; ++column) rest[row][column] -= factor * rest[k][column];
    }
  }
  return determinant > 1e3 * kZeroPivot;
}

}  // namespace

Information::Information(std::span<const double> upper) : upper_(upper.begin(), upper.end()) {
  while (dim_ * (dim_ + 1) / 2 < std::ssize(upper)) ++dim_;
  if (dim_ > 7 || dim_ * (dim_ + 1) / 2 != std::ssize(upper)) {
    throw std::invalid_argument("not the upper triangle of an information matrix");
  }
  const bool definite = dim_ == 3 ? IsPlainlyDefinite<3>(upper.data())
                                  : dim_ == 6 && IsPlainlyDefinite<6>(upper.data());
  rank_ = definite ? dim_ : PivotedCholesky(*this, nullptr);
}

Information Information::FromMatrix(const SmallMatrix& matrix) {
  std::array<double, 28> upper;
  std::size_t count = 0;
  for (int row = 0; row < matrix.rows(); ++row) {
    for (int column = row; column < matrix.cols(); ++column) upper[count++] = matrix(row, column);
  }
  return Information(std::span(upper).first(count));
}

Information Information::FromDiagonal(const SmallVector& diagonal) {
  return FromMatrix(diagonal.asDiagonal());
}

Information Information::Identity(int dim) { return FromDiagonal(SmallVector::Ones(dim)); }

Information Information::FromSigmas(Group group, double translation, double rotation,
                                    double scale) {
  SmallVector diagonal = SmallVector::Constant(ResidualDim(group), 1 / (rotation * rotation));
  diagonal.head(SpaceDim(group)).setConstant(1 / (translation * translation));
  if (group == Group::kSim3) diagonal[6] = 1 / (scale * scale);
  return FromDiagonal(diagonal);
}

SmallMatrix Information::Matrix() const {
  SmallMatrix matrix(dim_, dim_);
  for (int row = 0; row < dim_; ++row) {
    for (int column = 0; column < dim_; ++column) matrix(row, column) = (*this)(row, column);
  }
  return matrix;
}

SmallMatrix Information::SquareRoot() const {
  SmallMatrix root = SmallMatrix::Zero(dim_, dim_);
  PivotedCholesky(*this, &root);
  return root;
}

Information Information::Scaled(double factor) const {
  Information scaled = *this;
  for (double& entry : scaled.upper_) entry *= factor;
  if (!(factor > 0)) scaled.rank_ = 0;
  return scaled;
}

}  // namespace pgo
