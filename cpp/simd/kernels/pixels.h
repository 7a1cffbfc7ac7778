// Kernels for rows of pixels. All use integer arithmetic, so every ISA gives the same bytes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocrfast::simd {

/// The number of rows in a normalized line.
constexpr int kLineHeight = 32;

/// The blending weights of one output pixel sum to this value.
constexpr int kBlendWeightSum = 256;

/// The `channel` argument that selects the mean of the three color channels.
constexpr int kMeanChannel = 3;

/// `convert_to_gray` is not vectorized for fewer pixels than this.
constexpr int kGrayVectorWidth = 32;

/// `step` is the number of bytes per pixel (1, 3 or 4). A block is 64 pixels.
struct PixelKernels {
  void (*convert_to_gray)(const uint8_t* pixels, int step, int channel, int count, uint8_t* gray);

  /// Averages each 2 x 2 square of pixels; `count` is the number of output pixels.
  void (*downscale_by_two)(const uint8_t* upper, const uint8_t* lower, int step, int count,
                           uint8_t* out);

  /// out[x] = the weighted mean of rows[tap * stride + x] over the taps.
  void (*blend_rows)(const uint8_t* rows, ptrdiff_t stride, const uint16_t* weights, int taps,
                     int block_count, uint8_t* out);

  /// Transposes kLineHeight rows into columns of kLineHeight contiguous bytes.
  void (*transpose_to_columns)(const uint8_t* rows, ptrdiff_t stride, int block_count,
                               uint8_t* columns);

  /// Output column i is the weighted mean of `taps` columns, starting at first_columns[i].
  void (*blend_columns)(const uint8_t* columns, const int32_t* first_columns,
                        const uint16_t* weights, int taps, int count, uint8_t* out);

  /// Maps `background` to 0 and `foreground` to 127 linearly, in place, and clamps other values to
  /// that range. The two gray values must differ.
  void (*normalize_contrast)(uint8_t* pixels, size_t count, int background, int foreground);

  /// maxima[x] = max(maxima[x], |row[x] - row[x - gradient_step]|).
  void (*update_gradient_maxima)(const uint8_t* row, int gradient_step, int block_count,
                                 uint8_t* maxima);

  /// For each block, the sum of max(|row[x] - row[x - gradient_step]| - threshold, 0).
  void (*sum_gradients)(const uint8_t* row, int gradient_step, uint8_t threshold, int block_count,
                        int32_t* sums);

  /// contrast[x] = the largest difference in any color channel between pixels x and x + 2, for
  /// `count` values of x. `scratch` holds count * step bytes.
  void (*compute_contrast)(const uint8_t* pixels, int step, int count, uint8_t* scratch,
                           uint8_t* contrast);

  /// The maximum of each block over `row_count` rows.
  void (*compute_block_maxima)(const uint8_t* values, ptrdiff_t stride, int row_count,
                               int block_count, uint8_t* maxima);

  /// Writes one bit per value, set where the value exceeds its block's threshold.
  void (*threshold_to_bits)(const uint8_t* values, const uint8_t* thresholds, int block_count,
                            uint64_t* bits);
};

}  // namespace ocrfast::simd
