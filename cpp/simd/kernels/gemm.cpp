#include "simd/kernels/gemm.h"

#include "simd/kernels/gemm_tile.h"

namespace ocrfast::simd {
namespace {

template <bool kShortcut>
struct ActivationEpilogue {
  ActivationArgs args;

  OCRFAST_INLINE void operator()(size_t row, int output, Ops::Ints sums) const {
    const size_t offset = row * args.row_stride + output;
    auto value = Ops::mul(Ops::to_floats(sums), Ops::load(args.scale + output));
    value = Ops::max(value, Ops::splat(0));
    if constexpr (kShortcut) {
      const auto residual = Ops::load_bytes_as_floats(args.shortcut + offset);
      value = Ops::add(value, Ops::mul(residual, Ops::load(args.shortcut_scale + output)));
    }
    Ops::store_as_bytes(args.output + offset, Ops::min(value, Ops::splat(kMaxActivation)));
  }
};

void compute_activations(const GemmArgs& gemm, const ActivationArgs& args) {
  if (args.shortcut) {
    run_gemm(gemm, ActivationEpilogue<true>{args});
  } else {
    run_gemm(gemm, ActivationEpilogue<false>{args});
  }
}

void compute_scores(const GemmArgs& gemm, const float* output_scale, const float* row_scale,
                    float* scores, size_t row_stride) {
  run_gemm(gemm, [=](size_t row, int output, Ops::Ints sums) {
    const auto value = Ops::mul(Ops::to_floats(sums), Ops::load(output_scale + output));
    Ops::store(scores + row * row_stride + output, Ops::mul(value, Ops::splat(row_scale[row])));
  });
}

int find_top_indices(const float* scores, int count, float margin, int32_t* indices) {
  auto maxima = Ops::load(scores);
  for (int i = Ops::kLanes; i < count; i += Ops::kLanes) {
    maxima = Ops::max(maxima, Ops::load(scores + i));
  }
  float lanes[Ops::kLanes];
  Ops::store(lanes, maxima);
  OCRFAST_UNROLL
  for (int half = Ops::kLanes / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) lanes[i] = scalar_max(lanes[i], lanes[i + half]);
  }
  const auto threshold = Ops::splat(lanes[0] - margin);
  int index_count = 0;
  for (int i = 0; i < count; i += Ops::kLanes) {
    for (uint32_t bits = Ops::compare_greater(Ops::load(scores + i), threshold); bits;
         bits &= bits - 1)
      indices[index_count++] = i + static_cast<int>(count_trailing_zeros(bits));
  }
  return index_count;
}

int64_t run_peak_loop(int64_t iteration_count) {
  // Volatile, so that the compiler can neither fold the products nor drop them.
  static volatile uint8_t seed = 0;
  const uint8_t quad[4] = {seed, seed, seed, seed};
  int32_t lanes[Ops::kLanes] = {};
  Ops::Ints sums[Ops::kAccumulators];
  OCRFAST_UNROLL
  for (auto& sum : sums) {
    lanes[0] = seed;
    sum = Ops::load(lanes);
  }
  const Ops::Bytes weights = Ops::splat_quad(quad);
  for (int64_t iteration = 0; iteration < iteration_count; ++iteration) {
    OCRFAST_UNROLL
    for (auto& sum : sums) {
      const Ops::Ints activations = sum;
      sum = Ops::dot_add(sum, load_unaligned<Ops::Bytes>(&activations), weights);
    }
  }
  int32_t zero = 0;
  OCRFAST_UNROLL
  for (const auto sum : sums) {
    Ops::store(lanes, sum);
    for (int32_t lane : lanes) zero |= lane;
  }
  return iteration_count * Ops::kAccumulators * Ops::kLanes * 4 + zero;
}

}  // namespace

template <>
const GemmKernels& get_isa_kernels<GemmKernels, kThisIsa>() {
  static constexpr GemmKernels kTable{compute_activations, compute_scores, find_top_indices,
                                      run_peak_loop};
  return kTable;
}

}  // namespace ocrfast::simd
