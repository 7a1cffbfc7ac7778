#include "match/sketch.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "core/cancellation.h"
#include "match/principal_axes.h"
#include "simd/isa.h"

// A stored vector has codes c in 0..254, stored as the weights w = c - 127. A query has codes q
// in 0..127, quantized with twice the step. Their squared distance is
//   |2q - c|^2 = (4 q.q - 508 sum(q)) - 4 (q.w - c.c / 4),
// that is, a constant of the query minus four times the GEMM sum with the bias -c.c / 4.

namespace ocrfast::match {
namespace {

constexpr int kMaxCode = 2 * simd::kMaxActivation;

// Keeps the sums within 32 bits. Omitting further coordinates only weakens the bound.
constexpr size_t kMaxCodeSize = 16384;

/// Returns up to 1024 evenly spaced rows; fewer if `dimensions` is large.
template <class T>
std::vector<T> sample_rows(std::span<const T> vectors, size_t dimensions) {
  const size_t size = vectors.size() / dimensions;
  const size_t count = std::min(size, std::clamp<size_t>((4 << 20) / dimensions, 16, 1024));
  std::vector<T> sample;
  for (size_t i = 0; i < count; ++i) {
    const auto row = vectors.subspan(i * size / count * dimensions, dimensions);
    sample.insert(sample.end(), row.begin(), row.end());
  }
  return sample;
}

}  // namespace

template <class T>
Sketch::Sketch(std::span<const T> vectors, size_t dimensions, std::optional<size_t> axis_count)
    : dimensions_(dimensions),
      code_size_(
          axis_count.value_or(simd::round_up<size_t>(std::min(dimensions, kMaxCodeSize), 16))) {
  relative_error_ = static_cast<double>(dimensions + 16) *
                    std::sqrt(static_cast<double>(axis_count.value_or(0) + 1)) *
                    std::numeric_limits<float>::epsilon();
  const std::vector<T> sample = sample_rows(vectors, dimensions);
  if (axis_count) {
    std::vector<float> centered(sample.begin(), sample.end());
    const auto rows = static_cast<float>(sample.size() / dimensions);
    mean_.resize(dimensions);
    for (size_t offset = 0; offset < sample.size(); offset += dimensions) {
      for (size_t i = 0; i < dimensions; ++i) mean_[i] += centered[offset + i] / rows;
    }
    for (size_t offset = 0; offset < sample.size(); offset += dimensions) {
      for (size_t i = 0; i < dimensions; ++i) centered[offset + i] -= mean_[i];
    }
    axes_ = compute_principal_axes(centered, dimensions, *axis_count);
    if (axes_.empty()) return;
  }
  choose_quantization_range(project<T>(sample));

  const auto quantize = simd::get_kernels<simd::NeighborKernels>().quantize;
  const size_t size = vectors.size() / dimensions, depth = std::min(code_size_, dimensions);
  std::vector<uint8_t> codes(code_size_);
  std::vector<int8_t> weights;
  for (size_t first = 0; first < size; first += kBlockSize) {
    throw_if_cancelled();
    const size_t count = std::min(kBlockSize, size - first);
    const auto projected = project(vectors.subspan(first * dimensions, count * dimensions));
    weights.resize(count * depth);
    for (size_t row = 0; row < count; ++row) {
      const simd::QuantizationStats statistics = quantize(
          &projected[row * code_size_], origin_.data(), scale_, kMaxCode, code_size_, codes.data());
      max_quantization_error_ =
          std::max(max_quantization_error_, std::sqrt(statistics.squared_error));
      biases_.push_back(-(statistics.sum_of_squares / 4));  // Rounded toward acceptance.
      std::transform(codes.data(), codes.data() + depth, &weights[row * depth],
                     [](uint8_t code) { return static_cast<int8_t>(code - simd::kMaxActivation); });
    }
    blocks_.emplace_back(weights, depth);
  }
  biases_.resize(simd::round_up<size_t>(size, simd::kPanelWidth));
}

template <class T>
simd::Buffer<float> Sketch::project(std::span<const T> rows, double* norms) const {
  const size_t count = rows.size() / dimensions_;
  simd::Buffer<float> projected(count * code_size_);
  if (axes_.empty()) {
    const size_t copied_count = std::min(code_size_, dimensions_);
    for (size_t row = 0; row < count; ++row) {
      float* const destination = &projected[row * code_size_];
      std::fill(std::copy_n(&rows[row * dimensions_], copied_count, destination),
                destination + code_size_, 0.0f);
    }
    return projected;
  }
  constexpr size_t kGroupSize = 16;
  simd::Buffer<float> centered(std::min(kGroupSize, count) * dimensions_);
  for (size_t first = 0; first < count; first += kGroupSize) {
    const size_t group = std::min(kGroupSize, count - first);
    for (size_t row = 0; row < group; ++row) {
      float* const destination = &centered[row * dimensions_];
      const T* const source = &rows[(first + row) * dimensions_];
      for (size_t i = 0; i < dimensions_; ++i) destination[i] = source[i] - mean_[i];
      if (!norms) continue;
      double sum_of_squares = 0;
      for (size_t i = 0; i < dimensions_; ++i)
        sum_of_squares += double{destination[i]} * destination[i];
      norms[first + row] = std::sqrt(sum_of_squares);
    }
    simd::get_kernels<simd::NeighborKernels>().multiply(centered.data(), axes_.data(), group,
                                                        dimensions_, code_size_,
                                                        &projected[first * code_size_]);
  }
  return projected;
}

void Sketch::choose_quantization_range(std::span<const float> sample) {
  // Extreme values are excluded from the range, so that an outlier does not enlarge the
  // quantization step.
  const size_t rows = sample.size() / code_size_, outlier_count = rows / 500;
  std::vector<float> lowest(outlier_count + 1), highest(outlier_count + 1), column(rows);
  float width = 0, range_min = std::numeric_limits<float>::max(), range_max = -range_min;
  for (size_t axis = 0; axis < std::min(code_size_, dimensions_); ++axis) {
    for (size_t row = 0; row < rows; ++row) column[row] = sample[row * code_size_ + axis];
    std::ranges::partial_sort_copy(column, lowest);
    std::ranges::partial_sort_copy(column, highest, std::greater{});
    origin_.push_back((lowest.back() + highest.back()) / 2);
    width = std::max(width, highest.back() - lowest.back());
    range_min = std::min(range_min, lowest.back());
    range_max = std::max(range_max, highest.back());
  }
  width = width > 1e-30f ? width : 1;
  scale_ = kMaxCode / width;
  // An axis of low variance gets the range of the others, since queries may vary along it.
  for (float& origin : origin_)
    origin = std::max(range_min, std::min(origin - width / 2, range_max - width));
  origin_.resize(code_size_);
}

template <class T>
void Sketch::encode(std::span<const T> rows, uint8_t* codes, Query* queries) const {
  std::vector<double> norms(rows.size() / dimensions_);
  const auto projected = project(rows, norms.data());
  for (size_t row = 0; row < norms.size(); ++row) {
    const simd::QuantizationStats statistics = simd::get_kernels<simd::NeighborKernels>().quantize(
        &projected[row * code_size_], origin_.data(), scale_ / 2, simd::kMaxActivation, code_size_,
        codes + row * code_size_);
    const double rounding_error = 2 * std::sqrt(statistics.squared_error) + max_quantization_error_;
    queries[row] = {
        4 * (int64_t{statistics.sum_of_squares} - int64_t{simd::kMaxActivation} * statistics.sum),
        1.001 * rounding_error + 0.01 + 2 * relative_error_ * norms[row] * scale_};
  }
}

int32_t Sketch::compute_threshold(const Query& query, double squared_distance) const {
  const double radius =
      std::sqrt(squared_distance) * scale_ * (1 + 2 * relative_error_) + query.tolerance;
  const double threshold = (static_cast<double>(query.constant_term) - radius * radius) / 4 - 2;
  return static_cast<int32_t>(std::max<double>(threshold, std::numeric_limits<int32_t>::min()));
}

size_t Sketch::find_candidates(const uint8_t* codes, std::span<const int32_t> thresholds,
                               size_t first, size_t count, simd::IndexPair* pairs) const {
  const size_t depth = simd::round_up<size_t>(std::min(code_size_, dimensions_), 4);
  const simd::GemmArgs product{
      .input = codes,
      .rows = thresholds.size(),
      .row_stride = code_size_,
      .taps = 1,
      .tap_bytes = static_cast<int>(depth),
      .tap_stride = 0,
      .weights = blocks_[first / kBlockSize].data() + first % kBlockSize * depth,
      .bias = &biases_[first],
      .outputs = static_cast<int>(count)};
  return simd::get_kernels<simd::NeighborKernels>().find_candidates(
      product, thresholds.data(), static_cast<uint32_t>(first), pairs);
}

template Sketch::Sketch(std::span<const uint8_t>, size_t, std::optional<size_t>);
template Sketch::Sketch(std::span<const float>, size_t, std::optional<size_t>);
template void Sketch::encode(std::span<const uint8_t>, uint8_t*, Query*) const;
template void Sketch::encode(std::span<const float>, uint8_t*, Query*) const;

}  // namespace ocrfast::match
