#include "simd/kernels/logits.h"

#include "simd/ops/ops.h"

namespace ocrfast::simd {
namespace {

float find_max(const float* scores, int count) {
  auto even_maxima = Ops::load(scores), odd_maxima = even_maxima;
  int i = 0;
  for (; i + 2 * Ops::kLanes <= count; i += 2 * Ops::kLanes) {
    even_maxima = Ops::max(even_maxima, Ops::load(scores + i));
    odd_maxima = Ops::max(odd_maxima, Ops::load(scores + i + Ops::kLanes));
  }
  if (i < count) even_maxima = Ops::max(even_maxima, Ops::load(scores + i));
  float lanes[Ops::kLanes];
  Ops::store(lanes, Ops::max(even_maxima, odd_maxima));
  OCRFAST_UNROLL
  for (int half = Ops::kLanes / 2; half > 0; half /= 2) {
    for (int k = 0; k < half; ++k) lanes[k] = scalar_max(lanes[k], lanes[k + half]);
  }
  return lanes[0];
}

int find_indices_above(const float* scores, int count, float threshold, int32_t* indices) {
  const auto thresholds = Ops::splat(threshold);
  int index_count = 0;
  for (int i = 0; i < count; i += 32) {
    uint32_t bits = 0;
    for (int lane = 0; lane < 32 && i + lane < count; lane += Ops::kLanes) {
      bits |= Ops::compare_greater(Ops::load(scores + i + lane), thresholds) << lane;
    }
    for (; bits; bits &= bits - 1)
      indices[index_count++] = i + static_cast<int>(count_trailing_zeros(bits));
  }
  return index_count;
}

void blend(float* scores, int count, float score_weight, const float* others, const float* bias,
           float other_weight) {
  for (int i = 0; i < count; i += Ops::kLanes) {
    const auto added = Ops::add(Ops::load(others + i), Ops::load(bias + i));
    Ops::store(scores + i, Ops::add(Ops::mul(Ops::load(scores + i), Ops::splat(score_weight)),
                                    Ops::mul(added, Ops::splat(other_weight))));
  }
}

}  // namespace

template <>
const LogitKernels& get_isa_kernels<LogitKernels, kThisIsa>() {
  static constexpr LogitKernels kTable{find_max, find_indices_above, blend};
  return kTable;
}

}  // namespace ocrfast::simd
