// Exact nearest-neighbor search.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "match/sketch.h"
#include "simd/aligned.h"

namespace ocrfast::match {

/// Finds the k nearest of a fixed set of vectors, by squared Euclidean distance. T is uint8_t or
/// float.
///
/// Sketches prune most vectors, and exact distances are computed for the rest, so the result
/// equals that of a brute-force search and is identical on every ISA. `search` is thread-safe.
template <class T>
class Index {
 public:
  using Distance = std::conditional_t<std::is_integral_v<T>, int64_t, float>;

  /// Copies `vectors`, which holds rows of `dimensions` values. Throws std::invalid_argument if it
  /// is empty, or if a value is NaN or so large that a distance could overflow.
  Index(std::span<const T> vectors, size_t dimensions);

  size_t size() const { return size_; }
  size_t dimensions() const { return dimensions_; }
  std::span<const T> vectors() const { return {vectors_.data(), size_ * dimensions_}; }

  /// Writes k distances and ids for each row of `queries`, sorted by distance and then by id.
  /// Throws std::invalid_argument for invalid values or sizes, or unless 1 <= k <= size().
  void search(std::span<const T> queries, size_t k, std::span<Distance> distances,
              std::span<int64_t> ids) const;

 private:
  size_t size_, dimensions_;
  simd::Buffer<T> vectors_;
  Sketch coarse_;  // Principal axes; empty if the set is small or not of low rank.
  Sketch fine_;    // All coordinates; empty if the set is very small.
};

}  // namespace ocrfast::match
