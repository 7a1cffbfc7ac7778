// AVX2, alone or with the 256-bit dot products of AVX-VNNI.
#pragma once

#include <immintrin.h>

namespace ocrfast::simd {
namespace {

#if defined(OCRFAST_BUILD_AVXVNNI)
constexpr Isa kThisIsa = Isa::kAvxVnni;
#else
constexpr Isa kThisIsa = Isa::kAvx2;
#endif

struct Ops {
  static constexpr int kLanes = 8;
  static constexpr int kAccumulators = kThisIsa == Isa::kAvxVnni ? 12 : 10;

  using Bytes = __m256i;
  using Ints = __m256i;
  using Floats = __m256;

  static __m256i load_bits(const void* from) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(from));
  }
  static Bytes load(const int8_t* from) { return load_bits(from); }
  static Ints load(const int32_t* from) { return load_bits(from); }
  static Floats load(const float* from) { return _mm256_loadu_ps(from); }
  static void store(int32_t* to, Ints value) {
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), value);
  }
  static void store(float* to, Floats value) { _mm256_storeu_ps(to, value); }
  static Floats splat(float value) { return _mm256_set1_ps(value); }
  static Bytes splat_quad(const uint8_t* from) {
    return _mm256_set1_epi32(load_unaligned<int32_t>(from));
  }

  static OCRFAST_INLINE Ints dot_add(Ints sums, Bytes activations, Bytes weights) {
#if defined(OCRFAST_BUILD_AVXVNNI) && defined(__GNUC__) && !defined(__clang__)
    // With the intrinsic, GCC copies every accumulator on every step.
    asm("%{vex%} vpdpbusd %2, %1, %0" : "+x"(sums) : "x"(activations), "x"(weights));
    return sums;
#elif defined(OCRFAST_BUILD_AVXVNNI)
    return _mm256_dpbusd_avx_epi32(sums, activations, weights);
#else
    const __m256i pairs = _mm256_maddubs_epi16(activations, weights);
    return _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
#endif
  }

#if !defined(OCRFAST_BUILD_AVXVNNI)
  /// `dot_add` for several quads at once, whose products must fit 16 bits in each half of a lane.
  template <int kCount>
  static OCRFAST_INLINE Ints dot_add_run(Ints sums, const Bytes (&activations)[kCount],
                                         const Bytes (&weights)[kCount]) {
    __m256i pairs = _mm256_maddubs_epi16(activations[0], weights[0]);
    OCRFAST_UNROLL
    for (int i = 1; i < kCount; ++i)
      pairs = _mm256_add_epi16(pairs, _mm256_maddubs_epi16(activations[i], weights[i]));
    return _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
  }
#endif

  static Bytes load(const uint8_t* from) { return load_bits(from); }
  static OCRFAST_INLINE Bytes load_sliding_quads(const uint8_t* from) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(from));
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(bytes),
                               _mm256_setr_epi32(0x03020100, 0x04030201, 0x05040302, 0x06050403,
                                                 0x07060504, 0x08070605, 0x09080706, 0x0a090807));
  }
  static OCRFAST_INLINE Ints wide_dot_add(Ints sums, Bytes pixels, Bytes weights) {
    if (kThisIsa == Isa::kAvxVnni) return dot_add(sums, pixels, weights);
    const __m256i low = _mm256_and_si256(pixels, _mm256_set1_epi8(127));
    return dot_add(dot_add(sums, low, weights), _mm256_xor_si256(pixels, low), weights);
  }
  static OCRFAST_INLINE Ints squared_difference_add(Ints sums, Bytes a, Bytes b, Bytes mask) {
    const __m256i differences =
        _mm256_and_si256(_mm256_or_si256(_mm256_subs_epu8(a, b), _mm256_subs_epu8(b, a)), mask);
    const __m256i even = _mm256_and_si256(differences, _mm256_set1_epi16(255));
    const __m256i odd = _mm256_srli_epi16(differences, 8);
    return _mm256_add_epi32(
        sums, _mm256_add_epi32(_mm256_madd_epi16(even, even), _mm256_madd_epi16(odd, odd)));
  }
  static Ints splat_int(int32_t value) { return _mm256_set1_epi32(value); }
  static uint32_t compare_greater(Ints a, Ints b) {
    return static_cast<uint32_t>(_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(a, b))));
  }
  static int32_t sum_lanes(Ints value) {
    const __m128i four =
        _mm_add_epi32(_mm256_castsi256_si128(value), _mm256_extracti128_si256(value, 1));
    const __m128i two = _mm_add_epi32(four, _mm_unpackhi_epi64(four, four));
    return _mm_cvtsi128_si32(two) + _mm_extract_epi32(two, 1);
  }
  static float sum_lanes(Floats value) {
    const __m128 four = _mm_add_ps(_mm256_castps256_ps128(value), _mm256_extractf128_ps(value, 1));
    const __m128 two = _mm_add_ps(four, _mm_movehl_ps(four, four));
    return _mm_cvtss_f32(_mm_add_ss(two, _mm_movehdup_ps(two)));
  }
  static Floats sub(Floats a, Floats b) { return _mm256_sub_ps(a, b); }
  static OCRFAST_INLINE void transpose(Floats* rows) {
    Floats quads[8];
    OCRFAST_UNROLL
    for (int i = 0; i < 8; i += 4) {
      const Floats a = _mm256_unpacklo_ps(rows[i], rows[i + 1]);
      const Floats b = _mm256_unpackhi_ps(rows[i], rows[i + 1]);
      const Floats c = _mm256_unpacklo_ps(rows[i + 2], rows[i + 3]);
      const Floats d = _mm256_unpackhi_ps(rows[i + 2], rows[i + 3]);
      quads[i] = _mm256_shuffle_ps(a, c, 0x44);
      quads[i + 1] = _mm256_shuffle_ps(a, c, 0xee);
      quads[i + 2] = _mm256_shuffle_ps(b, d, 0x44);
      quads[i + 3] = _mm256_shuffle_ps(b, d, 0xee);
    }
    OCRFAST_UNROLL
    for (int i = 0; i < 4; ++i) {
      rows[i] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x20);
      rows[i + 4] = _mm256_permute2f128_ps(quads[i], quads[i + 4], 0x31);
    }
  }
  using Bits = __m256i;
  static Bits bit_and(Bits a, Bits b) { return _mm256_and_si256(a, b); }
  static Bits bit_or(Bits a, Bits b) { return _mm256_or_si256(a, b); }
  static bool has_any_bit(Bits a) { return !_mm256_testz_si256(a, a); }

  static Floats to_floats(Ints value) { return _mm256_cvtepi32_ps(value); }
  static Floats add(Floats a, Floats b) { return _mm256_add_ps(a, b); }
  static Floats mul(Floats a, Floats b) { return _mm256_mul_ps(a, b); }
  static Floats min(Floats a, Floats b) { return _mm256_min_ps(a, b); }
  static Floats max(Floats a, Floats b) { return _mm256_max_ps(a, b); }

  static Floats load_bytes_as_floats(const uint8_t* from) {
    return to_floats(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(load_unaligned<int64_t>(from))));
  }
  static void store_as_bytes(uint8_t* to, Floats value) {
    const __m256i ints = _mm256_cvtps_epi32(value);
    const __m128i shorts =
        _mm_packs_epi32(_mm256_castsi256_si128(ints), _mm256_extracti128_si256(ints, 1));
    _mm_storel_epi64(reinterpret_cast<__m128i*>(to), _mm_packus_epi16(shorts, shorts));
  }

  static uint32_t compare_greater(Floats a, Floats b) {
    return static_cast<uint32_t>(_mm256_movemask_ps(_mm256_cmp_ps(a, b, _CMP_GT_OQ)));
  }
  static uint64_t compare_bytes_above(const uint8_t* from, uint8_t threshold) {
    const auto compare_less_equal = [&](const uint8_t* half) -> uint64_t {
      const __m256i excess =
          _mm256_subs_epu8(load_bits(half), _mm256_set1_epi8(static_cast<char>(threshold)));
      return static_cast<uint32_t>(
          _mm256_movemask_epi8(_mm256_cmpeq_epi8(excess, _mm256_setzero_si256())));
    };
    return ~(compare_less_equal(from) | compare_less_equal(from + 32) << 32);
  }
};

}  // namespace
}  // namespace ocrfast::simd
