#include "match/stroke_directions.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

#include "simd/isa.h"
#include "simd/kernels/neighbors.h"

namespace ocrfast::match {
namespace {

constexpr size_t kSide = kStrokeCanvasSide, kPaddedSide = kSide + 2;
constexpr size_t kEdgeStride = 32;  // `multiply` requires a multiple of 16 columns.

/// Returns weights[zone][pixel]: a Gaussian centered on each zone.
std::vector<float> compute_zone_weights() {
  const float spacing = static_cast<float>(kSide) / kStrokeZoneCount, sigma = 0.5f * spacing;
  std::vector<float> weights;
  for (size_t zone = 0; zone < kStrokeZoneCount; ++zone) {
    for (size_t i = 0; i < kSide; ++i) {
      const float distance =
          (static_cast<float>(i) + 0.5f - (static_cast<float>(zone) + 0.5f) * spacing) / sigma;
      weights.push_back(std::exp(-distance * distance / 2) / (8 * spacing));
    }
  }
  return weights;
}

/// Splits each Sobel gradient between the two nearest directions, as edges[y][direction][x].
void split_gradients(const float* canvas, float* edges) {
  float padded[kPaddedSide][kPaddedSide] = {};
  for (size_t y = 0; y < kSide; ++y) std::copy_n(canvas + y * kSide, kSide, &padded[y + 1][1]);
  for (size_t y = 0; y < kSide; ++y, edges += kStrokeDirectionCount * kEdgeStride) {
    const float *const a = padded[y], *const b = padded[y + 1], *const c = padded[y + 2];
    for (size_t x = 0; x < kSide; ++x) {
      const float gx = a[x + 2] - a[x] + 2 * (b[x + 2] - b[x]) + c[x + 2] - c[x];
      const float gy = c[x] - a[x] + 2 * (c[x + 1] - a[x + 1]) + c[x + 2] - a[x + 2];
      const auto store_rectified = [&](size_t direction, float value) {
        edges[direction * kEdgeStride + x] = (value + std::abs(value)) / 2;
      };
      constexpr float kDiagonal = std::numbers::sqrt2_v<float> / 2;
      const float sum = gx + gy, difference = gx - gy;
      store_rectified(0, gx - std::abs(gy));
      store_rectified(1, -gx - std::abs(gy));
      store_rectified(2, gy - std::abs(gx));
      store_rectified(3, -gy - std::abs(gx));
      store_rectified(4, kDiagonal * (sum - std::abs(difference)));
      store_rectified(5, kDiagonal * (-sum - std::abs(difference)));
      store_rectified(6, kDiagonal * (difference - std::abs(sum)));
      store_rectified(7, kDiagonal * (-difference - std::abs(sum)));
    }
  }
}

}  // namespace

void compute_stroke_directions(std::span<const float> canvases, std::span<float> features) {
  const size_t count = canvases.size() / (kSide * kSide);
  if (canvases.size() % (kSide * kSide) != 0 || features.size() != count * kStrokeFeatureCount) {
    throw std::invalid_argument("canvases and features have " + std::to_string(canvases.size()) +
                                " and " + std::to_string(features.size()) + " elements, expected " +
                                std::to_string(kSide * kSide) + " and " +
                                std::to_string(kStrokeFeatureCount) + " per canvas");
  }
  constexpr size_t kEdgeRowSize = kStrokeDirectionCount * kEdgeStride,
                   kPooledRowCount = kStrokeZoneCount * kStrokeDirectionCount;
  constexpr size_t kZoneStride = 16;
  const auto multiply = simd::get_kernels<simd::NeighborKernels>().multiply;
  const std::vector<float> row_weights = compute_zone_weights();
  std::vector<float> column_weights(kEdgeStride * kZoneStride), edges(kSide * kEdgeRowSize);
  std::vector<float> pooled_rows(kStrokeZoneCount * kEdgeRowSize),
      zones(kPooledRowCount * kZoneStride);
  for (size_t i = 0; i < row_weights.size(); ++i)
    column_weights[i % kSide * kZoneStride + i / kSide] = row_weights[i];
  float* feature = features.data();
  for (size_t i = 0; i < count; ++i) {
    split_gradients(&canvases[i * kSide * kSide], edges.data());
    multiply(row_weights.data(), edges.data(), kStrokeZoneCount, kSide, kEdgeRowSize,
             pooled_rows.data());
    multiply(pooled_rows.data(), column_weights.data(), kPooledRowCount, kEdgeStride, kZoneStride,
             zones.data());
    // The square root stabilizes the variance of each feature.
    for (size_t row = 0; row < kPooledRowCount; ++row) {
      for (size_t zone = 0; zone < kStrokeZoneCount; ++zone)
        *feature++ = std::sqrt(zones[row * kZoneStride + zone]);
    }
  }
}

}  // namespace ocrfast::match
