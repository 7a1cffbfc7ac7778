// Kernels for rows of four-byte pixels whose last byte is alpha.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocrfast::simd {

struct AlphaRange {
  uint8_t min = 255, max = 0;
};

struct AlphaKernels {
  /// Extends `range` to include the alpha values of `count` pixels.
  void (*extend_range)(const uint8_t* pixels, int count, AlphaRange& range);

  /// Composites `count` pixels over the gray value `background`, rounding to nearest. The output
  /// alpha is 255.
  void (*composite)(const uint8_t* pixels, int count, uint8_t background, uint8_t* out);
};

}  // namespace ocrfast::simd
