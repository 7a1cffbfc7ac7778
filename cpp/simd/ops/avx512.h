#pragma once

// GCC 12 warns of the deliberately undefined vectors inside its own intrinsics.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
#include <immintrin.h>

namespace ocrfast::simd {
namespace {

constexpr Isa kThisIsa = Isa::kAvx512;

struct Ops {
  static constexpr int kLanes = 16;
  static constexpr int kAccumulators = 24;

  using Bytes = __m512i;
  using Ints = __m512i;
  using Floats = __m512;

  static Bytes load(const int8_t* from) { return _mm512_loadu_si512(from); }
  static Ints load(const int32_t* from) { return _mm512_loadu_si512(from); }
  static Floats load(const float* from) { return _mm512_loadu_ps(from); }
  static void store(int32_t* to, Ints value) { _mm512_storeu_si512(to, value); }
  static void store(float* to, Floats value) { _mm512_storeu_ps(to, value); }
  static Floats splat(float value) { return _mm512_set1_ps(value); }
  static Bytes splat_quad(const uint8_t* from) {
    return _mm512_set1_epi32(load_unaligned<int32_t>(from));
  }

  static OCRFAST_INLINE Ints dot_add(Ints sums, Bytes activations, Bytes weights) {
#if defined(__GNUC__) && !defined(__clang__)
    // With the intrinsic, GCC copies every accumulator on every step.
    asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(activations), "v"(weights));
    return sums;
#else
    return _mm512_dpbusd_epi32(sums, activations, weights);
#endif
  }

  static Bytes load(const uint8_t* from) { return _mm512_loadu_si512(from); }
  static OCRFAST_INLINE Bytes load_sliding_quads(const uint8_t* from) {
    const __m512i words = _mm512_permutexvar_epi32(
        _mm512_setr_epi32(0, 1, 0, 0, 1, 2, 0, 0, 2, 3, 0, 0, 3, 4, 0, 0),
        _mm512_castsi256_si512(_mm256_loadu_si256(reinterpret_cast<const __m256i*>(from))));
    return _mm512_shuffle_epi8(words,
                               _mm512_set4_epi32(0x06050403, 0x05040302, 0x04030201, 0x03020100));
  }
  static OCRFAST_INLINE Ints wide_dot_add(Ints sums, Bytes pixels, Bytes weights) {
    return dot_add(sums, pixels, weights);
  }
  static OCRFAST_INLINE Ints squared_difference_add(Ints sums, Bytes a, Bytes b, Bytes mask) {
    const __m512i differences =
        _mm512_and_si512(_mm512_or_si512(_mm512_subs_epu8(a, b), _mm512_subs_epu8(b, a)), mask);
    const __m512i even = _mm512_and_si512(differences, _mm512_set1_epi16(255));
    const __m512i odd = _mm512_srli_epi16(differences, 8);
    return _mm512_add_epi32(sums, _mm512_dpwssd_epi32(_mm512_madd_epi16(even, even), odd, odd));
  }
  static Ints splat_int(int32_t value) { return _mm512_set1_epi32(value); }
  static OCRFAST_INLINE uint32_t zero_extend_mask(uint32_t mask) {
#if defined(__GNUC__) && !defined(__clang__)
    // GCC 12 may otherwise spill a mask as 16 bits and read it back as 32.
    asm("" : "+r"(mask));
#endif
    return mask;
  }
  static uint32_t compare_greater(Ints a, Ints b) {
    return zero_extend_mask(_mm512_cmpgt_epi32_mask(a, b));
  }
  static int32_t sum_lanes(Ints value) { return _mm512_reduce_add_epi32(value); }
  static float sum_lanes(Floats value) {
    const __m256 eight =
        _mm256_add_ps(_mm512_castps512_ps256(value), _mm512_extractf32x8_ps(value, 1));
    const __m128 four = _mm_add_ps(_mm256_castps256_ps128(eight), _mm256_extractf128_ps(eight, 1));
    const __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
  }
  static Floats sub(Floats a, Floats b) { return _mm512_sub_ps(a, b); }
  static OCRFAST_INLINE void transpose(Floats* rows) {
    // Four perfect shuffles of sixteen rows are a transposition.
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
    OCRFAST_UNROLL
    for (int round = 0; round < 4; ++round) {
      Floats mixed[16];
      OCRFAST_UNROLL
      for (int i = 0; i < 16; ++i) {
        mixed[i] = _mm512_permutex2var_ps(rows[i / 2], i % 2 ? high : low, rows[i / 2 + 8]);
      }
      OCRFAST_UNROLL
      for (int i = 0; i < 16; ++i) rows[i] = mixed[i];
    }
  }
  using Bits = __m512i;
  static Bits bit_and(Bits a, Bits b) { return _mm512_and_si512(a, b); }
  static Bits bit_or(Bits a, Bits b) { return _mm512_or_si512(a, b); }
  static bool has_any_bit(Bits a) { return _mm512_test_epi64_mask(a, a) != 0; }

  static Floats to_floats(Ints value) { return _mm512_cvtepi32_ps(value); }
  static Floats add(Floats a, Floats b) { return _mm512_add_ps(a, b); }
  static Floats mul(Floats a, Floats b) { return _mm512_mul_ps(a, b); }
  static Floats min(Floats a, Floats b) { return _mm512_min_ps(a, b); }
  static Floats max(Floats a, Floats b) { return _mm512_max_ps(a, b); }

  static Floats load_bytes_as_floats(const uint8_t* from) {
    return to_floats(_mm512_cvtepu8_epi32(load_unaligned<__m128i>(from)));
  }
  static void store_as_bytes(uint8_t* to, Floats value) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to),
                     _mm512_cvtepi32_epi8(_mm512_cvtps_epi32(value)));
  }

  static uint32_t compare_greater(Floats a, Floats b) {
    return zero_extend_mask(_mm512_cmp_ps_mask(a, b, _CMP_GT_OQ));
  }
  static uint64_t compare_bytes_above(const uint8_t* from, uint8_t threshold) {
    return _mm512_cmpgt_epu8_mask(_mm512_loadu_si512(from),
                                  _mm512_set1_epi8(static_cast<char>(threshold)));
  }
};

}  // namespace
}  // namespace ocrfast::simd
