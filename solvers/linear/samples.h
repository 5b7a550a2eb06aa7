// Draws from a Gaussian whose information has been factorized, many at a time. Side by side they
// fill the vector registers, and one pass over the factor serves them all.
#pragma once

#include <random>

#include "pgobench/solvers/linear/supernodal_cholesky.h"

namespace pgo {

inline constexpr int kSamplesAtOnce = 16;

// A row per sample and a column per unknown, with the nodes in the factor's order.
using SampleRows = Eigen::Matrix<double, kSamplesAtOnce, Eigen::Dynamic>;

// Fills the samples with random signs.
void DrawSigns(const Pattern& pattern, int block_size, std::mt19937_64* bits, SampleRows* samples);

// Overwrites each sample z with L⁻ᵀ z. White noise comes out with the covariance A⁻¹.
void ColourSamples(const SupernodalCholesky& factor, int block_size, SampleRows* samples);

}  // namespace pgo
