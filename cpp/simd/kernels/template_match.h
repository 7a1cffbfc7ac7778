// Sliding-window squared differences between a template and an 8-bit image.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocrfast::simd {

/// The number of result rows that are computed together.
constexpr size_t kSlidingRows = 4;

/// The number of columns that a kernel may read past the right edge of the image.
constexpr size_t kSlidingMargin = 128;

/// The largest number of squared byte differences whose sum fits in 31 bits.
constexpr size_t kMaxExactArea = 33025;

/// The largest number of (pixel - 128)^2 terms whose sum fits in 31 bits.
constexpr size_t kMaxEnergyArea = (1 << 17) - 1;

struct ValueRange {
  float min, max;
};

struct SlidingWindowArgs {
  const uint8_t* image;  ///< Readable kSlidingRows below and kSlidingMargin right of its edges.
  size_t stride;
  size_t height, width;  ///< Of the template.
  float* errors;         ///< [rows][columns]
  size_t rows, columns;
  uint32_t* scratch;  ///< (kSlidingRows + 3) * (columns + width + kSlidingMargin) values.
};

/// The rows of templates and masks are padded with zeros to a multiple of 4 bytes.
struct TemplateMatchKernels {
  /// Cost model: the number of terms that `match` and `match_masked` compute in the time of one
  /// point of one FFT stage.
  float terms_per_step, masked_terms_per_step;

  /// errors = (sum of (pixel - 128)^2 - 2 sum of pixel * weight + constant) / area.
  void (*match)(const SlidingWindowArgs&, const int8_t* weights, uint32_t constant);

  /// errors = sum of (pixel - pattern)^2 where the mask is 255, times `scale`.
  void (*match_masked)(const SlidingWindowArgs&, const uint8_t* pattern, const uint8_t* mask,
                       float scale);

  /// errors = max(errors + sum of (pixel - 128)^2 * scale + constant, min_error).
  void (*add_energy)(const SlidingWindowArgs&, float scale, float constant, float min_error);

  /// The minimum and maximum of `count` values; both are NaN if any value is not finite.
  ValueRange (*find_range)(const float* values, size_t count);

  /// The index of the first minimum of `count` values.
  size_t (*find_min_index)(const float* values, size_t count);
};

}  // namespace ocrfast::simd
