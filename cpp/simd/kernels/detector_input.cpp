#include "simd/kernels/detector_input.h"

#include "simd/kernels/gemm.h"
#include "simd/ops/ops.h"

namespace ocrfast::simd {
namespace {

template <int kStep>
void compute_pixel_channels(const uint8_t* __restrict row, const uint8_t* __restrict next_row,
                            int count, uint8_t* __restrict channels) {
  constexpr int kChunkSize = 128, kColorCount = kStep == 1 ? 1 : 3;
  for (ptrdiff_t first = 0; first < count; first += kChunkSize) {
    const int size = scalar_min(kChunkSize, static_cast<int>(count - first));
    const uint8_t *pixels = row + first * kStep, *below = next_row + first * kStep;
    uint8_t gradients[kChunkSize * kStep];
    // The fourth byte of the last pixel may lie outside the image.
    for (int i = 0; i < size * kStep - (kStep == 4); ++i) {
      const uint8_t value = pixels[i], right = pixels[i + kStep], lower = below[i];
      const auto dx = static_cast<uint8_t>(scalar_max(value, right) - scalar_min(value, right));
      const auto dy = static_cast<uint8_t>(scalar_max(value, lower) - scalar_min(value, lower));
      gradients[i] = static_cast<uint8_t>((dx + dy + 1) >> 1);
    }
    uint8_t* output = channels + 2 * first;
    for (int x = 0; x < size; ++x) {
      uint16_t sum = 0;
      uint8_t gradient = 0;
      for (int color = 0; color < kColorCount; ++color) {
        sum = static_cast<uint16_t>(sum + pixels[x * kStep + color]);
        gradient = scalar_max(gradient, gradients[x * kStep + color]);
      }
      output[2 * x] = static_cast<uint8_t>(sum / (2 * kColorCount));
      output[2 * x + 1] = scalar_min<uint8_t>(gradient, kMaxActivation);
    }
  }
}

void compute_channels(const uint8_t* row, const uint8_t* next_row, int step, int count,
                      uint8_t* channels) {
  if (step == 1) compute_pixel_channels<1>(row, next_row, count, channels);
  if (step == 3) compute_pixel_channels<3>(row, next_row, count, channels);
  if (step == 4) compute_pixel_channels<4>(row, next_row, count, channels);
}

}  // namespace

template <>
const DetectorInputKernels& get_isa_kernels<DetectorInputKernels, kThisIsa>() {
  static constexpr DetectorInputKernels kTable{compute_channels};
  return kTable;
}

}  // namespace ocrfast::simd
