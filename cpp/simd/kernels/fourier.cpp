#include "simd/kernels/fourier.h"

#include "simd/ops/ops.h"

// Each lane transforms a separate row or column. The forward transform decimates in frequency and
// the inverse in time, so the spectrum stays in scrambled order and nothing is ever reordered.

namespace ocrfast::simd {
namespace {

constexpr size_t kLanes = Ops::kLanes;
constexpr size_t kPointSize = 2 * kLanes;  // Floats in one point of kLanes lines.

struct Complex {
  Ops::Floats re, im;

  static OCRFAST_INLINE Complex load(const float* from) {
    return {Ops::load(from), Ops::load(from + kLanes)};
  }
  OCRFAST_INLINE void store(float* to) const {
    Ops::store(to, re);
    Ops::store(to + kLanes, im);
  }
  OCRFAST_INLINE Complex operator+(Complex b) const {
    return {Ops::add(re, b.re), Ops::add(im, b.im)};
  }
  OCRFAST_INLINE Complex operator-(Complex b) const {
    return {Ops::sub(re, b.re), Ops::sub(im, b.im)};
  }
  OCRFAST_INLINE Complex plus_i(Complex b) const {
    return {Ops::sub(re, b.im), Ops::add(im, b.re)};
  }
  OCRFAST_INLINE Complex minus_i(Complex b) const {
    return {Ops::add(re, b.im), Ops::sub(im, b.re)};
  }
  OCRFAST_INLINE Complex times(Complex b) const {
    return {Ops::sub(Ops::mul(re, b.re), Ops::mul(im, b.im)),
            Ops::add(Ops::mul(re, b.im), Ops::mul(im, b.re))};
  }
  OCRFAST_INLINE Complex times_conjugate(Complex b) const {
    return {Ops::add(Ops::mul(re, b.re), Ops::mul(im, b.im)),
            Ops::sub(Ops::mul(im, b.re), Ops::mul(re, b.im))};
  }
};

template <bool kInverse, bool kTwiddled>
OCRFAST_INLINE void apply_butterfly(float* point, size_t spacing, const Complex* twiddles) {
  Complex x[4];
  OCRFAST_UNROLL
  for (int i = 0; i < 4; ++i) {
    x[i] = Complex::load(point + i * spacing);
    if (kInverse && kTwiddled && i) x[i] = x[i].times_conjugate(twiddles[i - 1]);
  }
  const Complex a = x[0] + x[2], b = x[0] - x[2], c = x[1] + x[3], d = x[1] - x[3];
  x[0] = a + c;
  x[2] = a - c;
  x[kInverse ? 3 : 1] = b.minus_i(d);
  x[kInverse ? 1 : 3] = b.plus_i(d);
  OCRFAST_UNROLL
  for (int i = 0; i < 4; ++i) {
    if (!kInverse && kTwiddled && i) x[i] = x[i].times(twiddles[i - 1]);
    x[i].store(point + i * spacing);
  }
}

/// One stage of the transforms of `span` points that fill a line of `length`.
template <bool kInverse>
void run_stage(const FourierTile& tile, float* line, size_t length, size_t span) {
  float* const end = line + length * kPointSize;
  if (span == 2) {
    for (float* point = line; point < end; point += 2 * kPointSize) {
      const Complex a = Complex::load(point), b = Complex::load(point + kPointSize);
      (a + b).store(point);
      (a - b).store(point + kPointSize);
    }
    return;
  }
  const size_t spacing = span / 4 * kPointSize, step = 2 * tile.twiddle_count / span;
  const float* const table = tile.twiddles;
  for (float* point = line; point < end; point += 4 * spacing)
    apply_butterfly<kInverse, false>(point, spacing, nullptr);
  for (size_t j = 1; j < span / 4; ++j) {
    Complex twiddles[3];
    OCRFAST_UNROLL
    for (size_t i = 0; i < 3; ++i) {
      const float* const twiddle = table + (i + 1) * j * step;
      twiddles[i] = {Ops::splat(twiddle[0]), Ops::splat(twiddle[1])};
    }
    for (size_t offset = j * kPointSize; offset < length * kPointSize; offset += 4 * spacing) {
      apply_butterfly<kInverse, true>(line + offset, spacing, twiddles);
    }
  }
}

/// Transforms each run of `span` points in a line of `length`.
template <bool kInverse>
void transform_line(const FourierTile& tile, float* line, size_t length, size_t span) {
  if (span < 2) return;
  if (!kInverse) run_stage<false>(tile, line, length, span);
  if (length * kPointSize * sizeof(float) >
      32768) {  // Finish each quarter while it is in the cache.
    for (size_t offset = 0; offset < length; offset += length / 4) {
      transform_line<kInverse>(tile, line + offset * kPointSize, length / 4, span / 4);
    }
  } else {
    transform_line<kInverse>(tile, line, length, span / 4);
  }
  if (kInverse) run_stage<true>(tile, line, length, span);
}

/// Swaps the roles of lanes and points in kLanes points.
OCRFAST_INLINE void transpose_points(const float* from, float* to) {
  for (size_t part = 0; part < kPointSize; part += kLanes) {
    Ops::Floats rows[kLanes];
    OCRFAST_UNROLL
    for (size_t i = 0; i < kLanes; ++i) rows[i] = Ops::load(from + i * kPointSize + part);
    Ops::transpose(rows);
    OCRFAST_UNROLL
    for (size_t i = 0; i < kLanes; ++i) Ops::store(to + i * kPointSize + part, rows[i]);
  }
}

OCRFAST_INLINE Ops::Floats load_pixels(const float* from) { return Ops::load(from); }
OCRFAST_INLINE Ops::Floats load_pixels(const uint8_t* from) {
  return Ops::sub(Ops::load_bytes_as_floats(from), Ops::splat(128));
}

/// Leaves `spectrum` as height / kLanes lines of `width` points.
template <class T>
void transform_columns(const FourierTile& tile, const ComplexPlane<T> plane, float* spectrum) {
  const size_t height = tile.height, width = tile.width;
  float* const column = tile.column;
  for (size_t x = 0; x < width; x += kLanes) {
    for (size_t y = 0, offset = x; y < height; ++y, offset += plane.stride) {
      Complex{load_pixels(plane.real + offset), load_pixels(plane.imaginary + offset)}.store(
          column + y * kPointSize);
    }
    transform_line<false>(tile, column, height, height);
    for (size_t y = 0; y < height; y += kLanes) {
      transpose_points(column + y * kPointSize, spectrum + (y / kLanes * width + x) * kPointSize);
    }
  }
}

void transform(const FourierTile& tile, const ComplexPlane<float>& plane, float* spectrum) {
  transform_columns(tile, plane, spectrum);
  for (size_t y = 0; y < tile.height; y += kLanes) {
    transform_line<false>(tile, spectrum + 2 * y * tile.width, tile.width, tile.width);
  }
}

void write_column(const float* column, size_t x, const OutputWindow to) {
  for (size_t y = 0; x < to.columns && y < to.rows; ++y) {
    float* const row = to.values + y * to.stride + x;
    if (x + kLanes <= to.columns) {
      Ops::store(row, Ops::load(column + y * kPointSize));
    } else {
      std::memcpy(row, column + y * kPointSize, (to.columns - x) * sizeof(float));
    }
  }
}

template <class T>
void correlate(const FourierTile& tile, const ComplexPlane<T>& plane, const float* pattern,
               const OutputWindow& real, const OutputWindow& imaginary) {
  const size_t height = tile.height, width = tile.width;
  transform_columns(tile, plane, tile.spectrum);
  for (size_t y = 0; y < height; y += kLanes) {
    float* const line = tile.spectrum + 2 * y * width;
    const float* const factors = pattern + 2 * y * width;
    transform_line<false>(tile, line, width, width);
    for (size_t offset = 0; offset < width * kPointSize; offset += kPointSize) {
      Complex::load(line + offset)
          .times_conjugate(Complex::load(factors + offset))
          .store(line + offset);
    }
    transform_line<true>(tile, line, width, width);
  }
  for (size_t x = 0; x < scalar_max(real.columns, imaginary.columns); x += kLanes) {
    for (size_t y = 0; y < height; y += kLanes) {
      transpose_points(tile.spectrum + (y / kLanes * width + x) * kPointSize,
                       tile.column + y * kPointSize);
    }
    transform_line<true>(tile, tile.column, height, height);
    write_column(tile.column, x, real);
    write_column(tile.column + kLanes, x, imaginary);
  }
}

}  // namespace

template <>
const FourierKernels& get_isa_kernels<FourierKernels, kThisIsa>() {
  static constexpr FourierKernels kTable{transform, correlate<uint8_t>, correlate<float>};
  return kTable;
}

}  // namespace ocrfast::simd
