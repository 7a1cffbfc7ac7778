// Kernels for rows of scores, with which a taught model applies its exemplars and linear head.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocrfast::simd {

/// Each `count` is a positive multiple of kPanelWidth.
struct LogitKernels {
  float (*find_max)(const float* scores, int count);

  /// Writes the indices of the scores above `threshold`, in ascending order, and returns the
  /// number written.
  int (*find_indices_above)(const float* scores, int count, float threshold, int32_t* indices);

  /// scores = score_weight * scores + other_weight * (others + bias).
  void (*blend)(float* scores, int count, float score_weight, const float* others,
                const float* bias, float other_weight);
};

}  // namespace ocrfast::simd
