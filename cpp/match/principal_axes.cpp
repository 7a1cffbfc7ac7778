#include "match/principal_axes.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "core/cancellation.h"
#include "simd/isa.h"
#include "simd/kernels/neighbors.h"

namespace ocrfast::match {
namespace {

/// Gram-Schmidt on the columns. A linearly dependent column becomes zero.
void orthonormalize(std::vector<double>& axes, size_t count) {
  std::vector<double> dot_products(count), squared_norms(count);
  for (size_t i = 0; i < axes.size(); i += count) {
    for (size_t j = 0; j < count; ++j) squared_norms[j] += axes[i + j] * axes[i + j];
  }
  for (size_t axis = 0; axis < count; ++axis) {
    throw_if_cancelled();
    std::ranges::fill(dot_products, 0);
    for (size_t i = 0; i < axes.size(); i += count) {
      for (size_t j = axis; j < count; ++j) dot_products[j] += axes[i + axis] * axes[i + j];
    }
    const double scale =
        dot_products[axis] > 1e-12 * squared_norms[axis] ? 1 / std::sqrt(dot_products[axis]) : 0;
    for (size_t i = 0; i < axes.size(); i += count) {
      const double step = (axes[i + axis] *= scale) * scale;
      for (size_t j = axis + 1; j < count; ++j) axes[i + j] -= step * dot_products[j];
    }
  }
}

/// The orthonormal Walsh-Hadamard transform of each row.
void apply_hadamard_transform(std::vector<double>& axes, size_t count) {
  for (size_t gap = 1; gap < count; gap *= 2) {
    for (size_t i = 0; i < axes.size(); ++i) {
      if (i & gap) continue;
      const double a = axes[i] * std::sqrt(0.5), b = axes[i + gap] * std::sqrt(0.5);
      axes[i] = a + b;
      axes[i + gap] = a - b;
    }
  }
}

double compute_sum_of_squares(std::span<const float> values) {
  return std::accumulate(values.begin(), values.end(), 0.0,
                         [](double sum, double value) { return sum + value * value; });
}

}  // namespace

std::vector<float> compute_principal_axes(std::span<const float> sample, size_t dimensions,
                                          size_t count) {
  const auto multiply = simd::get_kernels<simd::NeighborKernels>().multiply;
  const size_t rows = sample.size() / dimensions;
  const double variance = compute_sum_of_squares(sample);
  if (variance == 0) return {};

  // Scaled down, so that the products below cannot overflow.
  std::vector<float> transposed(sample.size());
  for (size_t row = 0; row < rows; ++row) {
    for (size_t i = 0; i < dimensions; ++i) {
      transposed[i * rows + row] = static_cast<float>(sample[row * dimensions + i] / variance);
    }
  }

  // Randomized subspace iteration (Halko, Martinsson and Tropp, 2011).
  std::vector<float> scores(rows * count), axes(dimensions * count);
  std::minstd_rand rng;
  const auto unit = static_cast<float>(std::sqrt(variance));
  for (float& score : scores) score = rng() & 1024 ? unit : -unit;
  std::vector<double> double_axes;
  const auto round_axes = [&] {
    std::ranges::transform(double_axes, axes.begin(),
                           [](double x) { return static_cast<float>(x); });
  };
  for (int iteration = 0; iteration < 3; ++iteration) {
    multiply(transposed.data(), scores.data(), dimensions, rows, count, axes.data());
    double_axes.assign(axes.begin(), axes.end());
    orthonormalize(double_axes, count);
    round_axes();
    multiply(sample.data(), axes.data(), rows, dimensions, count, scores.data());
  }
  if (!(compute_sum_of_squares(scores) > variance / 2)) return {};
  orthonormalize(double_axes, count);  // Reorthogonalization removes cancellation error.
  apply_hadamard_transform(double_axes, count);
  round_axes();
  return axes;
}

}  // namespace ocrfast::match
