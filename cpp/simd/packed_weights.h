#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "simd/aligned.h"
#include "simd/kernels/gemm.h"

namespace ocrfast::simd {

/// A weight matrix in the layout that `GemmArgs` reads, which is the same on every ISA.
class PackedWeights {
 public:
  PackedWeights() = default;

  /// `rows` holds `depth` weights for each output. Zeros pad the depth to a multiple of 4 and the
  /// outputs to a multiple of kPanelWidth.
  PackedWeights(std::span<const int8_t> rows, size_t depth);

  /// Replaces an output's weights, growing the matrix if necessary. `row` has the matrix's depth.
  void set_row(size_t output, std::span<const int8_t> row);

  const int8_t* data() const { return packed_.data(); }
  std::span<const int8_t> bytes() const { return packed_; }
  int padded_outputs() const { return padded_outputs_; }

 private:
  Buffer<int8_t> packed_;
  int padded_outputs_ = 0;
};

/// Whether every complete run of `weights` can be accumulated in 16 bits; see kRunQuads.
bool fits_int16_sums(std::span<const int8_t> weights);

}  // namespace ocrfast::simd
