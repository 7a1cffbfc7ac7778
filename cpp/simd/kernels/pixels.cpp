// Plain loops, shaped so that the compiler vectorizes them for each ISA.
#include "simd/kernels/pixels.h"

#include "simd/ops/ops.h"

namespace ocrfast::simd {
namespace {

constexpr int kBlockWidth = 64;

OCRFAST_INLINE uint8_t compute_abs_difference(uint8_t a, uint8_t b) {
  return static_cast<uint8_t>(scalar_max(a, b) - scalar_min(a, b));
}

template <int kStep>
void convert_color_to_gray(const uint8_t* __restrict pixels, int channel, int count,
                           uint8_t* __restrict gray) {
  if (channel != kMeanChannel) {
    for (ptrdiff_t x = 0; x < count; ++x) gray[x] = pixels[x * kStep + channel];
    return;
  }
  const auto convert = [&](ptrdiff_t first, int length) {
    for (ptrdiff_t x = first; x < first + length; ++x) {
      const uint8_t* pixel = pixels + x * kStep;
      gray[x] = static_cast<uint8_t>(static_cast<uint16_t>(pixel[0] + pixel[1] + pixel[2]) / 3);
    }
  };
  // Rows are short, so the last vector overlaps the one before it rather than leave a scalar tail.
  if (count < kGrayVectorWidth) return convert(0, count);
  for (int x = 0; x < count; x += kGrayVectorWidth)
    convert(scalar_min(x, count - kGrayVectorWidth), kGrayVectorWidth);
}

void convert_to_gray(const uint8_t* pixels, int step, int channel, int count, uint8_t* gray) {
  if (step == 1) std::memcpy(gray, pixels, count);
  if (step == 3) convert_color_to_gray<3>(pixels, channel, count, gray);
  if (step == 4) convert_color_to_gray<4>(pixels, channel, count, gray);
}

OCRFAST_INLINE uint8_t average_bytes(uint8_t a, uint8_t b) {
  return static_cast<uint8_t>((a + b + 1) >> 1);
}

template <int kStep>
void downscale_pixels(const uint8_t* __restrict upper, const uint8_t* __restrict lower, int count,
                      uint8_t* __restrict out) {
  const auto average_square = [&](ptrdiff_t offset) {
    return average_bytes(average_bytes(upper[offset], lower[offset]),
                         average_bytes(upper[offset + kStep], lower[offset + kStep]));
  };
  ptrdiff_t x = 0;
  if constexpr (kStep > 1) {
    // Averaging every byte and then selecting pixels is faster than deinterleaving the channels.
    // The last block overlaps the one before it, and stops one pixel early, because each copy
    // writes four bytes.
    for (; count > kBlockWidth && x < count - 1; x += kBlockWidth) {
      x = scalar_min<ptrdiff_t>(x, count - 1 - kBlockWidth);
      // A page image is far larger than the caches, so the next two rows are prefetched.
      for (int i = 0; i < 2 * kStep * kBlockWidth; i += 64) {
        prefetch<true>(upper + 2 * kStep * x + i, 2 * (lower - upper));
        prefetch<true>(lower + 2 * kStep * x + i, 2 * (lower - upper));
      }
      uint8_t means[2 * kStep * kBlockWidth];
      for (int i = 0; i < 2 * kStep * kBlockWidth; ++i)
        means[i] = average_square(2 * kStep * x + i);
      OCRFAST_UNROLL
      for (int i = 0; i < kBlockWidth; ++i)
        std::memcpy(out + (x + i) * kStep, means + 2 * kStep * i, 4);
    }
  }
  for (; x < count; ++x) {
    for (int c = 0; c < kStep; ++c)
      out[x * kStep + c] = c < 3 ? average_square(2 * x * kStep + c) : 0;
  }
}

void downscale_by_two(const uint8_t* upper, const uint8_t* lower, int step, int count,
                      uint8_t* out) {
  if (step == 1) downscale_pixels<1>(upper, lower, count, out);
  if (step == 3) downscale_pixels<3>(upper, lower, count, out);
  if (step == 4) downscale_pixels<4>(upper, lower, count, out);
}

template <int kCount>
OCRFAST_INLINE void blend_taps(const uint8_t* __restrict from, ptrdiff_t stride,
                               const uint16_t* __restrict weights, int taps,
                               uint8_t* __restrict out) {
  uint16_t sums[kCount];
  for (auto& sum : sums) sum = kBlendWeightSum / 2;
  for (int tap = 0; tap < taps; ++tap, from += stride) {
    const uint16_t weight = weights[tap];
    for (int i = 0; i < kCount; ++i) sums[i] = static_cast<uint16_t>(sums[i] + weight * from[i]);
  }
  for (int i = 0; i < kCount; ++i) out[i] = static_cast<uint8_t>(sums[i] / kBlendWeightSum);
}

void blend_rows(const uint8_t* rows, ptrdiff_t stride, const uint16_t* weights, int taps,
                int block_count, uint8_t* out) {
  for (ptrdiff_t x = 0; x < ptrdiff_t{block_count} * kBlockWidth; x += kBlockWidth) {
    blend_taps<kBlockWidth>(rows + x, stride, weights, taps, out + x);
  }
}

void transpose_to_columns(const uint8_t* __restrict rows, ptrdiff_t stride, int block_count,
                          uint8_t* __restrict columns) {
  // Interleaving four rows, then eight of those, lets compilers use shuffle instructions.
  constexpr int kQuads = kLineHeight / 4;
  for (int block = 0; block < block_count;
       ++block, rows += kBlockWidth, columns += kBlockWidth * kLineHeight) {
    uint32_t quads[kQuads][kBlockWidth], interleaved[kBlockWidth][kQuads];
    for (int q = 0; q < kQuads; ++q) {
      auto* bytes = reinterpret_cast<uint8_t*>(quads[q]);
      for (int x = 0; x < kBlockWidth; ++x) {
        OCRFAST_UNROLL
        for (int i = 0; i < 4; ++i) bytes[4 * x + i] = rows[(4 * q + i) * stride + x];
      }
    }
    for (int x = 0; x < kBlockWidth; ++x) {
      OCRFAST_UNROLL
      for (int q = 0; q < kQuads; ++q) interleaved[x][q] = quads[q][x];
    }
    std::memcpy(columns, interleaved, sizeof interleaved);
  }
}

void blend_columns(const uint8_t* columns, const int32_t* first_columns, const uint16_t* weights,
                   int taps, int count, uint8_t* out) {
  for (ptrdiff_t i = 0; i < count; ++i) {
    blend_taps<kLineHeight>(columns + ptrdiff_t{first_columns[i]} * kLineHeight, kLineHeight,
                            weights + i * taps, taps, out + i * kLineHeight);
  }
}

void normalize_contrast(uint8_t* pixels, size_t count, int background, int foreground) {
  const uint8_t flip = foreground < background ? 255 : 0;
  const auto low = static_cast<uint8_t>(background ^ flip),
             high = static_cast<uint8_t>(foreground ^ flip);
  const auto gain = static_cast<uint16_t>(127 * 512 / (high - low));
  for (size_t i = 0; i < count; ++i) {
    const auto gray_value =
        scalar_min(scalar_max(static_cast<uint8_t>(pixels[i] ^ flip), low), high);
    const auto above = static_cast<uint8_t>(gray_value - low);
    pixels[i] = static_cast<uint8_t>(static_cast<uint16_t>(above * gain + 256) >> 9);
  }
}

void update_gradient_maxima(const uint8_t* __restrict row, int gradient_step, int block_count,
                            uint8_t* __restrict maxima) {
  for (ptrdiff_t x = 0; x < ptrdiff_t{block_count} * kBlockWidth; ++x) {
    maxima[x] = scalar_max(maxima[x], compute_abs_difference(row[x], row[x - gradient_step]));
  }
}

void sum_gradients(const uint8_t* row, int gradient_step, uint8_t threshold, int block_count,
                   int32_t* sums) {
  for (int block = 0; block < block_count; ++block, row += kBlockWidth) {
    uint16_t sum = 0;
    for (int x = 0; x < kBlockWidth; ++x) {
      sum = static_cast<uint16_t>(
          sum + scalar_max(compute_abs_difference(row[x], row[x - gradient_step]), threshold));
    }
    sums[block] = sum - kBlockWidth * threshold;
  }
}

template <int kStep>
void compute_channel_max(const uint8_t* __restrict channels, int count, uint8_t* __restrict out) {
  for (ptrdiff_t x = 0; x < count; ++x) {
    out[x] = scalar_max(channels[x * kStep],
                        scalar_max(channels[x * kStep + 1], channels[x * kStep + 2]));
  }
}

void compute_contrast(const uint8_t* pixels, int step, int count, uint8_t* scratch, uint8_t* out) {
  uint8_t* __restrict differences = step == 1 ? out : scratch;
  // The last pixel's fourth byte may lie outside the caller's memory.
  const ptrdiff_t bytes = ptrdiff_t{count} * step - (step == 4);
  for (ptrdiff_t i = 0; i < bytes; ++i)
    differences[i] = compute_abs_difference(pixels[i], pixels[i + 2 * step]);
  if (step == 3) compute_channel_max<3>(differences, count, out);
  if (step == 4) compute_channel_max<4>(differences, count, out);
}

void compute_block_maxima(const uint8_t* values, ptrdiff_t stride, int row_count, int block_count,
                          uint8_t* maxima) {
  for (int block = 0; block < block_count; ++block, values += kBlockWidth) {
    uint8_t columns[kBlockWidth] = {}, maximum = 0;
    for (int y = 0; y < row_count; ++y) {
      for (int x = 0; x < kBlockWidth; ++x)
        columns[x] = scalar_max(columns[x], values[y * stride + x]);
    }
    for (uint8_t column : columns) maximum = scalar_max(maximum, column);
    maxima[block] = maximum;
  }
}

void threshold_to_bits(const uint8_t* values, const uint8_t* thresholds, int block_count,
                       uint64_t* bits) {
  for (ptrdiff_t i = 0; i < block_count; ++i)
    bits[i] = Ops::compare_bytes_above(values + i * kBlockWidth, thresholds[i]);
}

}  // namespace

template <>
const PixelKernels& get_isa_kernels<PixelKernels, kThisIsa>() {
  static constexpr PixelKernels kTable{convert_to_gray,        downscale_by_two, blend_rows,
                                       transpose_to_columns,   blend_columns,    normalize_contrast,
                                       update_gradient_maxima, sum_gradients,    compute_contrast,
                                       compute_block_maxima,   threshold_to_bits};
  return kTable;
}

}  // namespace ocrfast::simd
