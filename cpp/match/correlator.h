#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "simd/aligned.h"
#include "simd/kernels/fourier.h"

namespace ocrfast::match {

struct Extent {
  size_t rows, columns;

  size_t area() const { return rows * columns; }
};

/// Correlates a large image with a pattern by the FFT, tile by tile (overlap-save).
class Correlator {
 public:
  /// Selects the tile size of lowest cost. `image` must be at least as large as `pattern`.
  /// `is_real` states which `correlate` overload will be called: that for bytes, or that for
  /// complex planes.
  Correlator(Extent image, Extent pattern, bool is_real);

  /// The estimated cost, in points times FFT stages.
  double cost() const { return cost_; }

  /// Returns the extent that the tiles read. The padding outside the image must be finite, and
  /// should be small for precision.
  Extent get_padded_extent() const;

  /// results[y][x] = sum of (image[y + i][x + j] - 128) * pattern[i][j].
  void correlate(const uint8_t* image, size_t stride, const float* pattern, float* results) const;

  /// Writes `count` points of row `y`, starting at column `x`. They may lie outside the image.
  using RowSource =
      std::function<void(size_t y, size_t x, size_t count, float* real, float* imaginary)>;

  /// Writes the correlation of the real parts plus that of the imaginary parts. `image` is read one
  /// tile at a time, so the whole complex image is never stored.
  void correlate(const RowSource& image, const simd::ComplexPlane<float>& pattern,
                 float* results) const;

 private:
  class Workspace;
  struct TilePosition {
    size_t top, left;
    simd::OutputWindow output;
  };
  std::vector<TilePosition> list_tiles(float* results) const;

  Extent pattern_, results_, tile_{}, stride_{};
  double cost_;
};

}  // namespace ocrfast::match
