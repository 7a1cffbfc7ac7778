// Per-frame class scores.
#pragma once

#include <cstddef>
#include <span>

#include "simd/aligned.h"

namespace ocrfast::nn {

/// The label of the CTC blank. Label i + 1 is character i of the model's alphabet.
constexpr int kBlank = 0;

/// One logit per frame and class.
struct Logits {
  int frame_count = 0, class_count = 0;
  /// Floats per row: a multiple of the GEMM panel width. The padding holds large negative values.
  int stride = 0;
  simd::Buffer<float> values;

  float* row(int frame) { return &values[static_cast<size_t>(frame) * stride]; }
  const float* row(int frame) const { return &values[static_cast<size_t>(frame) * stride]; }
};

/// Copies row-major `values` with `class_count` columns. Throws std::invalid_argument if the last
/// row is incomplete or a value is not finite.
Logits make_logits(std::span<const float> values, int class_count);

/// The highest logits that one trained network gives to familiar and to unfamiliar glyphs. A model
/// file may override the defaults, which were measured on the print model.
struct LogitRange {
  float unknown_logit = 10.5f;  ///< Most glyphs of unsupported scripts score below this.
  float known_logit = 13.5f;    ///< Text in a supported script rarely scores below this.

  /// Throws std::invalid_argument unless both are finite and unknown_logit < known_logit.
  void validate() const;
};

}  // namespace ocrfast::nn
