// Lower bounds on distances, computed with the int8 GEMM.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "simd/aligned.h"
#include "simd/kernels/neighbors.h"
#include "simd/packed_weights.h"

namespace ocrfast::match {

/// Vectors quantized to one byte per axis, used to prove that most of them are far from a query.
///
/// A vector is projected on orthonormal axes, clamped to a range and rounded. The first two steps
/// never increase a distance and the error of the third is measured, so by the triangle
/// inequality the distance of two codes, minus their errors, is a lower bound on the true
/// distance.
class Sketch {
 public:
  /// The maximum number of vectors in one call of `find_candidates`.
  static constexpr size_t kBlockSize = 1024;

  struct Query {
    int64_t constant_term;  ///< The query's term in the squared distance of two codes.
    double tolerance;       ///< The maximum excess of the code distance over the true distance.
  };

  /// Projects `vectors` on `axis_count` principal axes, or keeps their coordinates if it is unset.
  /// The sketch is empty if the axes explain less than half of the variance.
  template <class T>
  Sketch(std::span<const T> vectors, size_t dimensions, std::optional<size_t> axis_count);
  Sketch() = default;

  bool empty() const { return blocks_.empty(); }
  size_t code_size() const { return code_size_; }

  /// Writes code_size() codes and a Query for each row.
  template <class T>
  void encode(std::span<const T> rows, uint8_t* codes, Query* queries) const;

  /// Returns a threshold for `find_candidates` that accepts every vector within `squared_distance`.
  int32_t compute_threshold(const Query& query, double squared_distance) const;

  /// Writes the vectors in [first, first + count) that pass each query's threshold, and returns
  /// their number. The range lies in one block and its ends are multiples of 16. Ids past the last
  /// vector may be written.
  size_t find_candidates(const uint8_t* codes, std::span<const int32_t> thresholds, size_t first,
                         size_t count, simd::IndexPair* pairs) const;

 private:
  /// Returns rows of code_size() coordinates. If `norms` is not null, writes each row's distance
  /// from the mean to it.
  template <class T>
  simd::Buffer<float> project(std::span<const T> rows, double* norms = nullptr) const;
  void choose_quantization_range(std::span<const float> sample);

  size_t dimensions_ = 0, code_size_ = 0;
  std::vector<float> mean_, axes_, origin_;
  float scale_ = 1, max_quantization_error_ = 0;
  double relative_error_ = 0;  // Bounds the float error of a projection or a distance.
  std::vector<simd::PackedWeights> blocks_;
  std::vector<int32_t> biases_;
};

}  // namespace ocrfast::match
