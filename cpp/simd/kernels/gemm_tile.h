// The int8 matrix product's inner loop. Each kernel supplies an epilogue for the sums.
#pragma once

#include "simd/kernels/gemm.h"
#include "simd/ops/ops.h"

namespace ocrfast::simd {
namespace {

/// The widest tile, in vectors of outputs.
constexpr int kTileVectors = Ops::kAccumulators >= 16 ? 4 : 2;

/// Only an ISA without an int8 dot product benefits from `fits_int16_sums`.
template <class O>
concept HasRunAccumulation = requires { &O::template dot_add_run<kRunQuads>; };

/// Sums of `kRows` input rows against `kVectors` vectors of outputs, held in registers.
/// Each step takes `kQuads` quads of the depth: 1, or kRunQuads if `fits_int16_sums`.
template <int kRows, int kVectors, int kQuads, class O = Ops>
struct Tile {
  Ops::Ints sums[kRows][kVectors];

  OCRFAST_INLINE Tile(const GemmArgs& gemm, size_t first_row, int first_output) {
    const size_t panel_bytes = size_t{kPanelWidth} * gemm.taps * gemm.tap_bytes;
    const int8_t* weights[kVectors];
    OCRFAST_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const int output = first_output + v * Ops::kLanes;
      weights[v] = gemm.weights + output / kPanelWidth * panel_bytes + output % kPanelWidth * 4;
      OCRFAST_UNROLL
      for (int r = 0; r < kRows; ++r) sums[r][v] = Ops::load(gemm.bias + output);
    }
    const int8_t* prefetch_base = weights[0];
    if (Readahead* readahead = gemm.readahead; readahead && readahead->next < readahead->end) {
      prefetch_base = readahead->next;
      readahead->next +=
          scalar_min(panel_bytes, static_cast<size_t>(readahead->end - prefetch_base));
    }
    const size_t row_stride = gemm.row_stride;
    ptrdiff_t offset = 0;
    for (int tap = 0; tap < gemm.taps; ++tap) {
      const uint8_t* quad = gemm.input + first_row * row_stride + tap * gemm.tap_stride;
      const uint8_t* const end = quad + gemm.tap_bytes;
      do {
        Ops::Bytes panels[kVectors][kQuads];
        OCRFAST_UNROLL
        for (int q = 0; q < kQuads; ++q, offset += 4 * kPanelWidth) {
          prefetch<true>(prefetch_base, offset);
          OCRFAST_UNROLL
          for (int v = 0; v < kVectors; ++v) panels[v][q] = Ops::load(weights[v] + offset);
        }
        OCRFAST_UNROLL
        for (int r = 0; r < kRows; ++r) {
          Ops::Bytes activations[kQuads];
          OCRFAST_UNROLL
          for (int q = 0; q < kQuads; ++q)
            activations[q] = Ops::splat_quad(quad + r * row_stride + 4 * q);
          OCRFAST_UNROLL
          for (int v = 0; v < kVectors; ++v) {
            if constexpr (kQuads == 1) {
              sums[r][v] = Ops::dot_add(sums[r][v], activations[0], panels[v][0]);
            } else {
              sums[r][v] = O::dot_add_run(sums[r][v], activations, panels[v]);
            }
          }
        }
      } while ((quad += 4 * kQuads) != end);
    }
  }
};

template <int kRows, int kVectors, int kQuads, class Epilogue>
void run_gemm_rows(const GemmArgs& gemm, size_t row, int output, const Epilogue& shared_epilogue) {
  // A local copy cannot alias the output, so it stays in registers.
  const Epilogue epilogue = shared_epilogue;
  for (; row + kRows <= gemm.rows; row += kRows) {
    const Tile<kRows, kVectors, kQuads> tile(gemm, row, output);
    OCRFAST_UNROLL
    for (int r = 0; r < kRows; ++r) {
      OCRFAST_UNROLL
      for (int v = 0; v < kVectors; ++v)
        epilogue(row + r, output + v * Ops::kLanes, tile.sums[r][v]);
    }
  }
  if constexpr (kRows > 1) {
    if (row < gemm.rows) run_gemm_rows<kRows / 2, kVectors, kQuads>(gemm, row, output, epilogue);
  }
}

/// Calls `epilogue(row, first_output, sums)` once for each row and each vector of outputs.
template <int kVectors = kTileVectors, class Epilogue>
void run_gemm(const GemmArgs& gemm, const Epilogue& epilogue, int output = 0) {
  // More than 12 rows would spill their addresses.
  constexpr int kRows = Ops::kAccumulators / kVectors > 12 ? 12 : Ops::kAccumulators / kVectors;
  for (; output + kVectors * Ops::kLanes <= gemm.outputs; output += kVectors * Ops::kLanes) {
    if constexpr (HasRunAccumulation<Ops>) {
      if (gemm.fits_int16_sums) {
        run_gemm_rows<kRows, kVectors, kRunQuads>(gemm, 0, output, epilogue);
        continue;
      }
    }
    run_gemm_rows<kRows, kVectors, 1>(gemm, 0, output, epilogue);
  }
  if constexpr (kVectors * Ops::kLanes > kPanelWidth)
    run_gemm<kVectors / 2>(gemm, epilogue, output);
}

}  // namespace
}  // namespace ocrfast::simd
