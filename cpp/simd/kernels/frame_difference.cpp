// Plain loops, shaped so that the compiler vectorizes them for each ISA.
#include "simd/kernels/frame_difference.h"

#include "simd/ops/ops.h"

// GCC unrolls a short loop before it vectorizes, and then often leaves the result scalar.
#if defined(__GNUC__) && !defined(__clang__)
#define OCRFAST_NO_UNROLL _Pragma("GCC unroll 1")
#else
#define OCRFAST_NO_UNROLL
#endif

namespace ocrfast::simd {
namespace {

constexpr int kHashLaneCount = 64, kHashBlockSize = 4 * kHashLaneCount;

/// Each step is a bijection of the lane and of the word, so a single changed word changes the lane.
OCRFAST_INLINE void hash_block(const uint8_t* __restrict block, uint32_t* __restrict lanes) {
  for (int i = 0; i < kHashLaneCount; ++i) {
    const uint32_t product = (lanes[i] + load_unaligned<uint32_t>(block + 4 * i)) * 0x9e3779b1u;
    lanes[i] = product ^ product >> 15;
  }
}

uint64_t hash_rows(const uint8_t* rows, ptrdiff_t stride, int row_count, ptrdiff_t row_size) {
  uint32_t lanes[kHashLaneCount];
  for (int i = 0; i < kHashLaneCount; ++i) lanes[i] = 0x85ebca77u * static_cast<uint32_t>(i + 1);
  for (int y = 0; y < row_count; ++y) {
    const uint8_t* row = rows + y * stride;
    if (row_size < kHashBlockSize) {
      uint8_t padded[kHashBlockSize] = {};
      std::memcpy(padded, row, static_cast<size_t>(row_size));
      hash_block(padded, lanes);
      continue;
    }
    // The last block overlaps the one before it. GCC would unroll and jam a counted loop, and then
    // not vectorize it.
    for (ptrdiff_t x = 0; x < row_size; x += kHashBlockSize) {
      x = scalar_min(x, row_size - kHashBlockSize);
      hash_block(row + x, lanes);
    }
  }
  uint64_t hash = 0;
  for (int i = 0; i < kHashLaneCount; i += 2) {
    hash = (hash + (lanes[i] | uint64_t{lanes[i + 1]} << 32)) * 0x9e3779b97f4a7c15;
    hash ^= hash >> 32;
  }
  return hash;
}

OCRFAST_INLINE uint8_t subtract_absolute(uint8_t a, uint8_t b) {
  return static_cast<uint8_t>(scalar_max(a, b) - scalar_min(a, b));
}

template <int kCount>
OCRFAST_INLINE int find_max_byte(const uint8_t* values) {
  uint8_t result = 0;
  OCRFAST_NO_UNROLL
  for (int i = 0; i < kCount; ++i) result = scalar_max(result, values[i]);
  return result;
}

template <int kStep>
int compare_tiles(const uint8_t* const* reference_rows, const uint8_t* const* frame_rows, int width,
                  ChangeThreshold threshold, uint8_t* flags) {
  constexpr int kTileSize = kChangeTileWidth * kStep, kChunkSize = 16 * kTileSize;
  const ptrdiff_t row_size = ptrdiff_t{width} * kStep;
  int changed_count = 0;
  for (ptrdiff_t start = 0; start < row_size; start += kChunkSize) {
    const auto size = static_cast<int>(scalar_min<ptrdiff_t>(kChunkSize, row_size - start));
    uint8_t differences[kChunkSize], contrasts[kChunkSize], max_difference = 0;
    for (ptrdiff_t x = 0; x < size; ++x) {
      uint8_t difference = 0, contrast = 0, above = reference_rows[0][start + x];
      OCRFAST_UNROLL
      for (int y = 0; y < kChangeTileHeight; ++y) {
        const uint8_t value = reference_rows[y][start + x];
        difference = scalar_max(difference, subtract_absolute(value, frame_rows[y][start + x]));
        contrast = scalar_max(contrast, subtract_absolute(value, above));
        above = value;
      }
      differences[x] = difference, contrasts[x] = contrast;
      max_difference = scalar_max(max_difference, difference);
    }
    for (int x = size; x % kTileSize != 0; ++x) differences[x] = contrasts[x] = 0;
    for (int x = 0; x < size; x += kTileSize) {
      bool is_changed = false;
      if (max_difference > threshold.min_difference) {
        const int difference = find_max_byte<kTileSize>(differences + x);
        is_changed =
            difference > threshold.min_difference &&
            (difference * threshold.contrast_divisor > 255 ||
             difference * threshold.contrast_divisor > find_max_byte<kTileSize>(contrasts + x));
      }
      *flags++ = is_changed;
      changed_count += is_changed;
    }
  }
  return changed_count;
}

int find_changed_tiles(const uint8_t* reference, ptrdiff_t reference_stride, const uint8_t* frame,
                       ptrdiff_t frame_stride, int row_count, int width, int step,
                       ChangeThreshold threshold, uint8_t* flags) {
  // Repeating the last row changes no maximum, and keeps the inner loop's length constant.
  const uint8_t *reference_rows[kChangeTileHeight], *frame_rows[kChangeTileHeight];
  for (int y = 0; y < kChangeTileHeight; ++y) {
    reference_rows[y] = reference + scalar_min(y, row_count - 1) * reference_stride;
    frame_rows[y] = frame + scalar_min(y, row_count - 1) * frame_stride;
  }
  const auto compare = step == 1   ? compare_tiles<1>
                       : step == 3 ? compare_tiles<3>
                                   : compare_tiles<4>;
  return compare(reference_rows, frame_rows, width, threshold, flags);
}

}  // namespace

template <>
const FrameDifferenceKernels& get_isa_kernels<FrameDifferenceKernels, kThisIsa>() {
  static constexpr FrameDifferenceKernels kTable{hash_rows, find_changed_tiles};
  return kTable;
}

}  // namespace ocrfast::simd
