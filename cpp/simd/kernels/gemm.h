// The int8 matrix product (GEMM), which implements convolutions and prototype matching.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocrfast::simd {

/// Weights are packed in panels of this many outputs: [panel][depth / 4][kPanelWidth][4].
constexpr int kPanelWidth = 16;

/// The largest input value. Seven bits keep the product exact on every ISA.
constexpr int kMaxActivation = 127;

/// The depth is divided into runs of this many quads (groups of 4 bytes). Weights "fit int16 sums"
/// if, in each run, the positive and the negative weights at bytes 0 and 1 of the quads each sum to
/// at most kMaxRunWeightSum in magnitude, and likewise those at bytes 2 and 3. AVX2 can then
/// accumulate a whole run in 16 bits.
constexpr int kRunQuads = 4;
constexpr int kMaxRunWeightSum = INT16_MAX / kMaxActivation;

/// Weights to prefetch for later products. The caller's work between two recognitions evicts them
/// from the cache, and for a short line the cache misses would take longer than the arithmetic.
struct Readahead {
  const int8_t *next, *end;
};

/// sum[row][output] = bias[output] + the dot product of an input row and the output's weights.
///
/// An input row is `taps` spans of `tap_bytes` each, so a convolution reads its patches in place.
struct GemmArgs {
  const uint8_t* input;  ///< Activations in 0..kMaxActivation.
  size_t rows, row_stride;
  int taps;
  int tap_bytes;  ///< A positive multiple of 4.
  size_t tap_stride;
  const int8_t* weights;  ///< From `PackedWeights`.
  const int32_t* bias;
  int outputs;                     ///< A multiple of kPanelWidth.
  bool fits_int16_sums = false;    ///< See kRunQuads. A tap must then be a whole number of runs.
  Readahead* readahead = nullptr;  ///< Advances by one cache line per step of the inner loop.
};

/// output = round(min(max(sum * scale, 0) + shortcut * shortcut_scale, kMaxActivation)).
struct ActivationArgs {
  const float* scale;
  const uint8_t* shortcut;  ///< Null, or the residual input in the layout of `output`.
  const float* shortcut_scale;
  uint8_t* output;
  size_t row_stride;
};

struct GemmKernels {
  void (*compute_activations)(const GemmArgs&, const ActivationArgs&);

  /// scores[row][output] = sum * output_scale[output] * row_scale[row].
  void (*compute_scores)(const GemmArgs&, const float* output_scale, const float* row_scale,
                         float* scores, size_t row_stride);

  /// Writes the indices of the scores that exceed max(scores) - margin, in ascending order, and
  /// returns the number written. `count` is a positive multiple of kPanelWidth.
  int (*find_top_indices)(const float* scores, int count, float margin, int32_t* indices);

  /// Runs `iteration_count` iterations of dot products without memory accesses, and returns the
  /// number of multiplications. Timing it gives the CPU's peak throughput.
  int64_t (*run_peak_loop)(int64_t iteration_count);
};

}  // namespace ocrfast::simd
