// Plain loops over whole pixels as little-endian words, which the compiler vectorizes.
#include "simd/kernels/alpha.h"

#include "simd/ops/ops.h"

namespace ocrfast::simd {
namespace {

void extend_range(const uint8_t* pixels, int count, AlphaRange& range) {
  uint32_t min_pixel = uint32_t{range.min} << 24, max_pixel = uint32_t{range.max} << 24;
  for (ptrdiff_t x = 0; x < count; ++x) {
    const auto pixel = load_unaligned<uint32_t>(pixels + 4 * x);
    min_pixel = scalar_min(min_pixel, pixel);
    max_pixel = scalar_max(max_pixel, pixel);
  }
  range.min = static_cast<uint8_t>(min_pixel >> 24);
  range.max = static_cast<uint8_t>(max_pixel >> 24);
}

void composite(const uint8_t* __restrict pixels, int count, uint8_t background,
               uint8_t* __restrict out) {
  constexpr uint32_t kLowBytes = 0x00ff00ff;
  for (ptrdiff_t x = 0; x < count; ++x) {
    const auto pixel = load_unaligned<uint32_t>(pixels + 4 * x);
    const uint32_t alpha = pixel >> 24,
                   background_term = (background * (255 - alpha) + 128) * 0x00010001;
    // Two bytes are blended at once. (n + n / 256) / 256 is n / 255 for every n that occurs.
    const auto blend = [&](uint32_t pair) {
      const uint32_t sums = (pair & kLowBytes) * alpha + background_term;
      return (sums + (sums >> 8 & kLowBytes)) >> 8 & kLowBytes;
    };
    const uint32_t blended = blend(pixel) | blend(pixel >> 8) << 8 | 0xff000000;
    std::memcpy(out + 4 * x, &blended, 4);
  }
}

}  // namespace

template <>
const AlphaKernels& get_isa_kernels<AlphaKernels, kThisIsa>() {
  static constexpr AlphaKernels kTable{extend_range, composite};
  return kTable;
}

}  // namespace ocrfast::simd
