#include "simd/kernels/neighbors.h"

#include "simd/kernels/gemm_tile.h"

namespace ocrfast::simd {
namespace {

size_t find_candidates(const GemmArgs& gemm, const int32_t* thresholds, uint32_t first_id,
                       IndexPair* pairs) {
  IndexPair* end = pairs;
  const auto append_pairs = [&end, first_id](size_t row, int output, uint32_t bits) {
    for (; bits; bits &= bits - 1) {
      *end++ = {static_cast<uint32_t>(row), first_id + output + count_trailing_zeros(bits)};
    }
  };
  run_gemm(gemm, [=](size_t row, int output, Ops::Ints sums) {
    if (const uint32_t bits = Ops::compare_greater(sums, Ops::splat_int(thresholds[row])))
        [[unlikely]] {
      append_pairs(row, output, bits);
    }
  });
  return static_cast<size_t>(end - pairs);
}

/// Calls `distance(query, vector)` for each pair, and prefetches the vectors of later pairs.
template <class T, class Distance>
OCRFAST_INLINE void for_each_pair(const PairedRows<T>& rows, const IndexPair* pairs, size_t count,
                                  double* distances, Distance distance) {
  constexpr size_t kPrefetchDistance = 4, kCacheLineElements = 64 / sizeof(T);
  const size_t size = rows.dimensions,
               prefetch_count =
                   size < kCacheLineElements ? 0 : scalar_min(size, 16 * kCacheLineElements);
  for (size_t i = 0; i < count + kPrefetchDistance; ++i) {
    if (i < count) {
      for (size_t k = 0; k < prefetch_count; k += kCacheLineElements)
        prefetch(rows.vectors + pairs[i].vector * size + k);
    }
    if (i < kPrefetchDistance) continue;
    const IndexPair pair = pairs[i - kPrefetchDistance];
    distances[i - kPrefetchDistance] =
        distance(rows.queries + pair.query * size, rows.vectors + pair.vector * size);
  }
}

void compute_byte_distances(const PairedRows<uint8_t>& rows, const IndexPair* pairs, size_t count,
                            double* distances) {
  constexpr size_t kStep = 4 * Ops::kLanes;
  constexpr size_t kMaxInt32Terms = 32768;  // This many times 255^2 fits in 31 bits.
  const size_t tail_start = (rows.dimensions - 1) / kStep * kStep;
  uint8_t masks[2 * kStep];
  for (size_t k = 0; k < 2 * kStep; ++k) masks[k] = k < kStep ? 255 : 0;
  const auto all = Ops::load(masks),
             tail = Ops::load(masks + kStep - (rows.dimensions - tail_start));
  for_each_pair(rows, pairs, count, distances, [&](const uint8_t* a, const uint8_t* b) {
    auto sums = Ops::squared_difference_add(Ops::splat_int(0), Ops::load(a + tail_start),
                                            Ops::load(b + tail_start), tail);
    int64_t total = 0;
    size_t k = 0;
    do {
      for (const size_t end = scalar_min(tail_start, k + kMaxInt32Terms); k < end; k += kStep) {
        sums = Ops::squared_difference_add(sums, Ops::load(a + k), Ops::load(b + k), all);
      }
      total += Ops::sum_lanes(sums);
      sums = Ops::splat_int(0);
    } while (k < tail_start);
    return static_cast<double>(total);
  });
}

void compute_float_distances(const PairedRows<float>& rows, const IndexPair* pairs, size_t count,
                             double* distances) {
  constexpr size_t kStep = 16, kVectors = kStep / Ops::kLanes;
  const size_t tail_start = (rows.dimensions - 1) / kStep * kStep;
  float tail[kStep];
  for (size_t k = 0; k < kStep; ++k) tail[k] = tail_start + k < rows.dimensions ? 1.0f : 0.0f;
  for_each_pair(rows, pairs, count, distances, [&](const float* a, const float* b) {
    const auto subtract = [&](size_t k) { return Ops::sub(Ops::load(a + k), Ops::load(b + k)); };
    Ops::Floats sums[kVectors];
    for (size_t v = 0; v < kVectors; ++v) {
      const auto last =
          Ops::mul(subtract(tail_start + v * Ops::kLanes), Ops::load(tail + v * Ops::kLanes));
      sums[v] = Ops::mul(last, last);
    }
    for (size_t k = 0; k < tail_start; k += kStep) {
      for (size_t v = 0; v < kVectors; ++v) {
        const auto next = subtract(k + v * Ops::kLanes);
        sums[v] = Ops::add(sums[v], Ops::mul(next, next));
      }
    }
    for (size_t half = kVectors / 2; half > 0; half /= 2) {
      for (size_t v = 0; v < half; ++v) sums[v] = Ops::add(sums[v], sums[v + half]);
    }
    return static_cast<double>(Ops::sum_lanes(sums[0]));
  });
}

template <int kRows, int kVectors>
void multiply_tile(const float* left, const float* right, size_t depth, size_t columns,
                   float* product) {
  Ops::Floats sums[kRows * kVectors];
  OCRFAST_UNROLL
  for (auto& sum : sums) sum = Ops::splat(0);
  for (size_t k = 0; k < depth; ++k) {
    OCRFAST_UNROLL
    for (int i = 0; i < kRows * kVectors; ++i) {
      const auto weights = Ops::load(right + k * columns + i % kVectors * Ops::kLanes);
      sums[i] = Ops::add(sums[i], Ops::mul(Ops::splat(left[i / kVectors * depth + k]), weights));
    }
  }
  OCRFAST_UNROLL
  for (int i = 0; i < kRows * kVectors; ++i) {
    Ops::store(product + i / kVectors * columns + i % kVectors * Ops::kLanes, sums[i]);
  }
}

template <int kRows>
void multiply_rows(const float* left, const float* right, size_t depth, size_t columns,
                   float* product) {
  size_t column = 0;
  for (; column + 2 * Ops::kLanes <= columns; column += 2 * Ops::kLanes) {
    multiply_tile<kRows, 2>(left, right + column, depth, columns, product + column);
  }
  if (column < columns)
    multiply_tile<kRows, 1>(left, right + column, depth, columns, product + column);
}

void multiply(const float* left, const float* right, size_t rows, size_t depth, size_t columns,
              float* product) {
  constexpr int kRows = Ops::kAccumulators >= 16 ? 8 : 4;
  size_t row = 0;
  for (; row + kRows <= rows; row += kRows) {
    multiply_rows<kRows>(left + row * depth, right, depth, columns, product + row * columns);
  }
  for (; row < rows; ++row) {
    multiply_rows<1>(left + row * depth, right, depth, columns, product + row * columns);
  }
}

QuantizationStats quantize(const float* values, const float* origin, float scale, float max_code,
                           size_t count, uint8_t* codes) {
  auto errors = Ops::splat(0);
  for (size_t k = 0; k < count; k += Ops::kLanes) {
    auto value =
        Ops::mul(Ops::sub(Ops::load(values + k), Ops::load(origin + k)), Ops::splat(scale));
    value = Ops::min(Ops::max(value, Ops::splat(0)), Ops::splat(max_code));
    Ops::store_as_bytes(codes + k, value);
    const auto error = Ops::sub(value, Ops::load_bytes_as_floats(codes + k));
    errors = Ops::add(errors, Ops::mul(error, error));
  }
  int32_t sum = 0, sum_of_squares = 0;
  for (size_t k = 0; k < count; ++k) {
    sum += codes[k];
    sum_of_squares += codes[k] * codes[k];
  }
  return {sum, sum_of_squares, Ops::sum_lanes(errors)};
}

}  // namespace

template <>
const NeighborKernels& get_isa_kernels<NeighborKernels, kThisIsa>() {
  static constexpr NeighborKernels kTable{find_candidates, compute_byte_distances,
                                          compute_float_distances, multiply, quantize};
  return kTable;
}

}  // namespace ocrfast::simd
