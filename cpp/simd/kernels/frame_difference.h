// Kernels that find the differences between two frames.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocrfast::simd {

/// The size of a tile, in pixels.
constexpr int kChangeTileWidth = 16, kChangeTileHeight = 8;

/// A tile has changed if the difference of a byte exceeds both of these bounds.
struct ChangeThreshold {
  int min_difference;  ///< In gray values.
  /// The tile's largest difference between vertically adjacent reference bytes, divided by this.
  int contrast_divisor;
};

struct FrameDifferenceKernels {
  /// Returns a non-cryptographic hash of `row_count` rows of `row_size` bytes.
  uint64_t (*hash_rows)(const uint8_t* rows, ptrdiff_t stride, int row_count, ptrdiff_t row_size);

  /// Compares 1 to kChangeTileHeight rows of `width` pixels of `step` bytes (1, 3 or 4). Sets one
  /// flag per tile, the last of which may be narrower, and returns the number of changed tiles.
  int (*find_changed_tiles)(const uint8_t* reference, ptrdiff_t reference_stride,
                            const uint8_t* frame, ptrdiff_t frame_stride, int row_count, int width,
                            int step, ChangeThreshold threshold, uint8_t* flags);
};

}  // namespace ocrfast::simd
