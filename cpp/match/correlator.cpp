#include "match/correlator.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/cancellation.h"
#include "simd/isa.h"

namespace ocrfast::match {

// Added to row strides, since a power-of-two stride maps every row to the same cache set.
constexpr size_t kStridePadding = 16;

class Correlator::Workspace {
 public:
  /// The pattern's imaginary part may be null.
  Workspace(Extent size, Extent pattern_size, const simd::ComplexPlane<float>& pattern)
      : pattern_(2 * size.area()),
        spectrum_(2 * size.area() + kStridePadding * size.rows),
        column_(32 * size.rows),
        twiddles_(2 * std::max(size.rows, size.columns)) {
    const size_t twiddle_count = twiddles_.size() / 2;
    for (size_t i = 0; i < twiddle_count; ++i) {
      const double angle =
          -2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(twiddle_count);
      twiddles_[2 * i] = static_cast<float>(std::cos(angle));
      twiddles_[2 * i + 1] = static_cast<float>(std::sin(angle));
    }
    tile = {size.rows,     size.columns,     twiddles_.data(),
            twiddle_count, spectrum_.data(), column_.data()};

    // The real and imaginary parts are stored side by side in the tile's scratch buffer, which is
    // unused until the first image tile.
    const size_t stride = 2 * size.columns + kStridePadding;
    const float scale = 1 / static_cast<float>(size.area());
    std::ranges::fill(spectrum_, 0.0f);
    for (size_t y = 0; y < pattern_size.rows; ++y) {
      for (size_t x = 0; x < pattern_size.columns; ++x) {
        float* const destination = tile.spectrum + y * stride + x;
        destination[0] = pattern.real[y * pattern.stride + x] * scale;
        if (pattern.imaginary)
          destination[size.columns] = pattern.imaginary[y * pattern.stride + x] * scale;
      }
    }
    fourier.transform(tile, {tile.spectrum, tile.spectrum + size.columns, stride}, pattern_.data());
  }

  const float* pattern() const { return pattern_.data(); }

  const simd::FourierKernels& fourier = simd::get_kernels<simd::FourierKernels>();
  simd::FourierTile tile;

 private:
  simd::Buffer<float> pattern_, spectrum_, column_;
  std::vector<float> twiddles_;
};

Correlator::Correlator(Extent image, Extent pattern, bool is_real)
    : pattern_(pattern),
      results_{image.rows - pattern.rows + 1, image.columns - pattern.columns + 1},
      cost_(std::numeric_limits<double>::infinity()) {
  const auto get_tile_side = [](size_t length) {
    return std::max<size_t>(16, std::bit_ceil(length));
  };
  for (size_t rows = get_tile_side(pattern.rows); rows <= get_tile_side(image.rows); rows *= 2) {
    for (size_t columns = get_tile_side(pattern.columns); columns <= get_tile_side(image.columns);
         columns *= 2) {
      const Extent tile{rows, columns};
      const Extent stride{rows - pattern.rows + 1, columns - pattern.columns + 1};
      const size_t tile_count = simd::round_up(results_.rows, stride.rows) / stride.rows *
                                (simd::round_up(results_.columns, stride.columns) / stride.columns);
      // Two real tiles share a transform and its inverse; the pattern needs one more transform.
      const auto transforms = static_cast<double>(
          (is_real ? simd::round_up<size_t>(tile_count, 2) : 2 * tile_count) + 1);
      const auto points = static_cast<double>(tile.area());
      const double cache_miss_factor = points > 1 << 16 ? 1.25 : 1;
      const double cost = transforms * points * (std::log2(points) + 8) / 2 * cache_miss_factor;
      if (cost >= cost_) continue;
      cost_ = cost;
      tile_ = tile;
      stride_ = stride;
    }
  }
}

Extent Correlator::get_padded_extent() const {
  return {simd::round_up(results_.rows, stride_.rows) + pattern_.rows - 1,
          simd::round_up(results_.columns, stride_.columns) + pattern_.columns - 1};
}

std::vector<Correlator::TilePosition> Correlator::list_tiles(float* results) const {
  std::vector<TilePosition> tiles;
  for (size_t top = 0; top < results_.rows; top += stride_.rows) {
    for (size_t left = 0; left < results_.columns; left += stride_.columns) {
      tiles.push_back(
          {top,
           left,
           {results + top * results_.columns + left, std::min(stride_.rows, results_.rows - top),
            std::min(stride_.columns, results_.columns - left), results_.columns}});
    }
  }
  return tiles;
}

void Correlator::correlate(const uint8_t* image, size_t stride, const float* pattern,
                           float* results) const {
  const Workspace workspace(tile_, pattern_, {pattern, nullptr, pattern_.columns});
  auto tiles = list_tiles(results);
  if (tiles.size() % 2) tiles.push_back({});
  for (size_t i = 0; i < tiles.size(); i += 2) {
    throw_if_cancelled();
    const TilePosition &a = tiles[i], &b = tiles[i + 1];
    workspace.fourier.correlate_bytes(
        workspace.tile, {image + a.top * stride + a.left, image + b.top * stride + b.left, stride},
        workspace.pattern(), a.output, b.output);
  }
}

void Correlator::correlate(const RowSource& image, const simd::ComplexPlane<float>& pattern,
                           float* results) const {
  const Workspace workspace(tile_, pattern_, pattern);
  const size_t stride = 2 * tile_.columns + kStridePadding;
  simd::Buffer<float> points(tile_.rows * stride);
  float *const real = points.data(), *const imaginary = real + tile_.columns;
  for (const TilePosition& position : list_tiles(results)) {
    throw_if_cancelled();
    for (size_t y = 0; y < tile_.rows; ++y) {
      image(position.top + y, position.left, tile_.columns, real + y * stride,
            imaginary + y * stride);
    }
    workspace.fourier.correlate_floats(workspace.tile, {real, imaginary, stride},
                                       workspace.pattern(), position.output, {});
  }
}

}  // namespace ocrfast::match
