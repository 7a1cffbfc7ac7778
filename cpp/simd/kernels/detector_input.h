// The input channels of the text detection network.
#pragma once

#include <cstdint>

namespace ocrfast::simd {

struct DetectorInputKernels {
  /// Writes two 7-bit values for each of `count` pixels: half the mean of its color channels, and
  /// the largest (|dx| + |dy|) / 2 of any channel. Neither depends on the order of the channels.
  /// Reads `count + 1` pixels of `row`, and `count` of `next_row`; `step` is 1, 3 or 4.
  void (*compute_channels)(const uint8_t* row, const uint8_t* next_row, int step, int count,
                           uint8_t* channels);
};

}  // namespace ocrfast::simd
