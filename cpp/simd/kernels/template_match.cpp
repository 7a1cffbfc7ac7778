#include "simd/kernels/template_match.h"

#include "simd/ops/ops.h"

namespace ocrfast::simd {
namespace {

size_t get_scratch_stride(const SlidingWindowArgs& args) {
  return args.columns + args.width + kSlidingMargin;
}

/// The sums of (pixel - 128)^2 under the template, one row of offsets after another. They wrap
/// around, which does not affect their differences.
class WindowEnergy {
 public:
  explicit WindowEnergy(const SlidingWindowArgs& args)
      : args_(args),
        span_(args.columns + args.width - 1),
        columns_(args.scratch + kSlidingRows * get_scratch_stride(args) + 16),
        quad_sums_(columns_ + get_scratch_stride(args)),
        prefix_(quad_sums_ + get_scratch_stride(args)) {
    std::memset(columns_ - 16, 0, 3 * get_scratch_stride(args) * sizeof(uint32_t));
    const size_t span = span_;
    uint32_t* __restrict const columns = columns_;
    for (size_t y = 0; y < args.height; ++y) {
      const uint8_t* const row = args.image + y * args.stride;
      for (size_t x = 0; x < span; ++x) columns[x] += compute_energy(row[x]);
    }
  }

  /// Call with y = 0, 1, 2... The sum at x is result[x + width] - result[x].
  const uint32_t* compute_prefix_sums(size_t y) {
    const auto span = static_cast<ptrdiff_t>(span_);
    uint32_t* __restrict const columns = columns_;
    uint32_t* __restrict const quad_sums = quad_sums_;
    uint32_t* __restrict const prefix = prefix_;
    if (y > 0) {
      const uint8_t* const removed_row = args_.image + (y - 1) * args_.stride;
      const uint8_t* const added_row = removed_row + args_.height * args_.stride;
      for (ptrdiff_t x = 0; x < span; ++x) {
        columns[x] +=
            static_cast<int16_t>(compute_energy(added_row[x]) - compute_energy(removed_row[x]));
      }
    }
    // Sixteen interleaved running sums, unlike one, can be vectorized.
    for (ptrdiff_t x = 0; x <= span; ++x) {
      quad_sums[x] = columns[x - 1] + columns[x - 2] + columns[x - 3] + columns[x - 4];
    }
    for (ptrdiff_t x = 0; x <= span; ++x) {
      prefix[x] =
          prefix[x - 16] + (quad_sums[x] + quad_sums[x - 4] + quad_sums[x - 8] + quad_sums[x - 12]);
    }
    return prefix;
  }

 private:
  static int16_t compute_energy(uint8_t pixel) {
    return static_cast<int16_t>((pixel - 128) * (pixel - 128));
  }

  const SlidingWindowArgs& args_;
  size_t span_;
  uint32_t *columns_, *quad_sums_, *prefix_;
};

/// Fills kSlidingRows rows of the scratch with sums, from row `top` of the offsets on. `add(sums,
/// pixels, offset)` accumulates the four template pixels from `offset`. Each load of pixels serves
/// every row.
template <int kVectors, class Add>
OCRFAST_INLINE void sum_rows(const SlidingWindowArgs& args, size_t top, Add add) {
  const size_t height = args.height, pitch = (args.width + 3) / 4 * 4, stride = args.stride;
  for (size_t x = 0; x < args.columns; x += kVectors * Ops::kLanes) {
    Ops::Ints sums[kSlidingRows * kVectors];
    OCRFAST_UNROLL
    for (auto& sum : sums) sum = Ops::splat_int(0);
    const auto accumulate_row = [&]<bool kAtEdge>(size_t y) {
      const uint8_t* const row = args.image + (top + y) * stride + x;
      size_t quad = 0;
      do {
        Ops::Bytes pixels[kVectors];
        OCRFAST_UNROLL
        for (int v = 0; v < kVectors; ++v) {
          pixels[v] = Ops::load_sliding_quads(row + quad + v * Ops::kLanes);
        }
        OCRFAST_UNROLL
        for (size_t r = 0; r < kSlidingRows; ++r) {
          if (kAtEdge && y - r >= height) continue;
          OCRFAST_UNROLL
          for (int v = 0; v < kVectors; ++v) {
            sums[r * kVectors + v] = add(sums[r * kVectors + v], pixels[v], (y - r) * pitch + quad);
          }
        }
      } while ((quad += 4) < pitch);
    };
    size_t y = 0;
    for (; y < kSlidingRows - 1; ++y) accumulate_row.template operator()<true>(y);
    for (; y < height; ++y) accumulate_row.template operator()<false>(y);
    for (; y < height + kSlidingRows - 1; ++y) accumulate_row.template operator()<true>(y);
    auto* const to = reinterpret_cast<int32_t*>(args.scratch + x);
    const size_t to_stride = get_scratch_stride(args);
    OCRFAST_UNROLL
    for (size_t i = 0; i < kSlidingRows * kVectors; ++i) {
      Ops::store(to + i / kVectors * to_stride + i % kVectors * Ops::kLanes, sums[i]);
    }
  }
}

void match(const SlidingWindowArgs& args, const int8_t* weights, uint32_t constant) {
  const size_t columns = args.columns, width = args.width;
  const float scale = 1.0f / static_cast<float>(args.height * width);
  const auto* const quads = reinterpret_cast<const uint8_t*>(weights);
  WindowEnergy energy(args);
  for (size_t y = 0; y < args.rows; ++y) {
    if (y % kSlidingRows == 0) {
      sum_rows<Ops::kAccumulators / 6>(
          args, y, [=](Ops::Ints sums, Ops::Bytes pixels, size_t offset) {
            return Ops::wide_dot_add(sums, pixels, Ops::splat_quad(quads + offset));
          });
    }
    const uint32_t* const sums = args.scratch + y % kSlidingRows * get_scratch_stride(args);
    const uint32_t* const prefix = energy.compute_prefix_sums(y);
    float* const errors = args.errors + y * columns;
    for (size_t x = 0; x < columns; ++x) {
      const auto sum = static_cast<int32_t>(prefix[x + width] - prefix[x] - 2 * sums[x] + constant);
      errors[x] = static_cast<float>(sum) * scale;
    }
  }
}

void match_masked(const SlidingWindowArgs& args, const uint8_t* pattern, const uint8_t* mask,
                  float scale) {
  const size_t columns = args.columns;
  for (size_t y = 0; y < args.rows; ++y) {
    if (y % kSlidingRows == 0) {
      sum_rows<Ops::kAccumulators / 8>(
          args, y, [=](Ops::Ints sums, Ops::Bytes pixels, size_t offset) {
            return Ops::squared_difference_add(sums, pixels, Ops::splat_quad(pattern + offset),
                                               Ops::splat_quad(mask + offset));
          });
    }
    const uint32_t* const sums = args.scratch + y % kSlidingRows * get_scratch_stride(args);
    float* const errors = args.errors + y * columns;
    for (size_t x = 0; x < columns; ++x) {
      errors[x] = static_cast<float>(static_cast<int32_t>(sums[x])) * scale;
    }
  }
}

void add_energy(const SlidingWindowArgs& args, float scale, float constant, float min_error) {
  const size_t columns = args.columns, width = args.width;
  WindowEnergy energy(args);
  for (size_t y = 0; y < args.rows; ++y) {
    const uint32_t* const prefix = energy.compute_prefix_sums(y);
    float* const errors = args.errors + y * columns;
    for (size_t x = 0; x < columns; ++x) {
      const auto sum = static_cast<int32_t>(prefix[x + width] - prefix[x]);
      errors[x] = scalar_max(min_error, errors[x] + static_cast<float>(sum) * scale + constant);
    }
  }
}

ValueRange find_range(const float* values, size_t count) {
  const size_t tail_start = count / Ops::kLanes * Ops::kLanes;
  // x - x is 0, unless x is infinite or NaN.
  auto minima = Ops::splat(values[0]), maxima = minima, nan_flags = Ops::splat(0);
  const auto accumulate = [&](Ops::Floats next) {
    minima = Ops::min(minima, next);
    maxima = Ops::max(maxima, next);
    nan_flags = Ops::add(nan_flags, Ops::sub(next, next));
  };
  for (size_t i = 0; i < tail_start; i += Ops::kLanes) accumulate(Ops::load(values + i));
  for (size_t i = tail_start; i < count; ++i) accumulate(Ops::splat(values[i]));
  float lanes[2 * Ops::kLanes];
  Ops::store(lanes, minima);
  Ops::store(lanes + Ops::kLanes, maxima);
  ValueRange range{lanes[0], lanes[0]};
  for (const float lane : lanes) range = {scalar_min(range.min, lane), scalar_max(range.max, lane)};
  const float nan_or_zero = Ops::sum_lanes(nan_flags);
  return {range.min + nan_or_zero, range.max + nan_or_zero};
}

size_t find_min_index(const float* values, size_t count) {
  const size_t tail_start = count / Ops::kLanes * Ops::kLanes;
  float lanes[Ops::kLanes], minimum = values[0];
  auto minima = Ops::splat(minimum);
  for (size_t i = 0; i < tail_start; i += Ops::kLanes)
    minima = Ops::min(minima, Ops::load(values + i));
  Ops::store(lanes, minima);
  for (const float lane : lanes) minimum = scalar_min(minimum, lane);
  for (size_t i = tail_start; i < count; ++i) minimum = scalar_min(minimum, values[i]);
  constexpr uint32_t kAll = (1u << Ops::kLanes) - 1;
  size_t index = 0;
  for (; index < tail_start; index += Ops::kLanes) {
    const uint32_t above = Ops::compare_greater(Ops::load(values + index), Ops::splat(minimum));
    if (above != kAll) return index + count_trailing_zeros(~above);
  }
  while (values[index] > minimum) ++index;
  return index;
}

}  // namespace

template <>
const TemplateMatchKernels& get_isa_kernels<TemplateMatchKernels, kThisIsa>() {
  constexpr bool kVnni = kThisIsa == Isa::kAvx512 || kThisIsa == Isa::kAvxVnni;
  constexpr bool kPortable = kThisIsa == Isa::kPortable;
  constexpr float kTerms = kVnni ? 16 : kPortable ? 1 : 5;
  // The masked sums do not use the byte dot product, so only the vector width matters.
  constexpr float kMaskedTerms = kPortable ? 0.5f : Ops::kLanes / 2.0f;
  static constexpr TemplateMatchKernels kTable{
      kTerms, kMaskedTerms, match, match_masked, add_energy, find_range, find_min_index};
  return kTable;
}

}  // namespace ocrfast::simd
