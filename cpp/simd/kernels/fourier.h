// Circular correlation of a tile by the two-dimensional FFT.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocrfast::simd {

/// Both sides are powers of two, at least 16. A spectrum is 2 * height * width floats, in an order
/// that is specific to the ISA that computed it.
struct FourierTile {
  size_t height, width;
  const float* twiddles;  ///< cos and sin of -2 pi i / twiddle_count, for i < twiddle_count.
  size_t twiddle_count;   ///< max(height, width).
  float* spectrum;        ///< Scratch: one spectrum.
  float* column;          ///< Scratch: 32 * height floats.
};

template <class T>
struct ComplexPlane {
  const T* real;
  const T* imaginary;
  size_t stride;
};

/// Receives the top left `rows` x `columns` values of the real or imaginary part of a result.
struct OutputWindow {
  float* values;
  size_t rows, columns, stride;
};

struct FourierKernels {
  void (*transform)(const FourierTile&, const ComplexPlane<float>&, float* spectrum);

  /// result[y][x] = height * width * sum of plane[y + i][x + j] * conj(pattern[i][j]), given the
  /// pattern's spectrum. 128 is subtracted from bytes. A real pattern does not mix the real and
  /// imaginary parts, so one call can correlate two real tiles.
  void (*correlate_bytes)(const FourierTile&, const ComplexPlane<uint8_t>&, const float* pattern,
                          const OutputWindow& real, const OutputWindow& imaginary);
  void (*correlate_floats)(const FourierTile&, const ComplexPlane<float>&, const float* pattern,
                           const OutputWindow& real, const OutputWindow& imaginary);
};

}  // namespace ocrfast::simd
