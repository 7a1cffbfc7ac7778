// Kernels of the nearest-neighbor search: projection, candidate filtering and exact distances.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/kernels/gemm.h"

namespace ocrfast::simd {

/// The row indices of a query and of a stored vector.
struct IndexPair {
  uint32_t query, vector;
};

/// Contiguous rows of `dimensions` values. Both arrays are readable for 64 bytes past their end.
template <class T>
struct PairedRows {
  const T* queries;
  const T* vectors;
  size_t dimensions;
};

/// Statistics of one quantized row.
struct QuantizationStats {
  int32_t sum, sum_of_squares;  ///< Of the codes.
  float squared_error;
};

struct NeighborKernels {
  /// Writes each (row, first_id + output) whose sum exceeds thresholds[row], and returns the
  /// number written. The pairs of one row are in ascending order.
  size_t (*find_candidates)(const GemmArgs&, const int32_t* thresholds, uint32_t first_id,
                            IndexPair* pairs);

  /// Squared distances: exact for bytes, and summed in the same order on every ISA for floats.
  void (*compute_byte_distances)(const PairedRows<uint8_t>&, const IndexPair*, size_t count,
                                 double* distances);
  void (*compute_float_distances)(const PairedRows<float>&, const IndexPair*, size_t count,
                                  double* distances);

  /// product[rows][columns] = left[rows][depth] x right[depth][columns]; 16 divides `columns`.
  void (*multiply)(const float* left, const float* right, size_t rows, size_t depth, size_t columns,
                   float* product);

  /// codes = (values - origin) * scale, clamped to 0..max_code and rounded; 16 divides `count`.
  QuantizationStats (*quantize)(const float* values, const float* origin, float scale,
                                float max_code, size_t count, uint8_t* codes);
};

}  // namespace ocrfast::simd
