#pragma once

#include <arm_neon.h>

namespace ocrfast::simd {
namespace {

constexpr Isa kThisIsa = Isa::kNeon;

struct Ops {
  static constexpr int kLanes = 4;
  static constexpr int kAccumulators = 24;

  using Bytes = int8x16_t;
  using Ints = int32x4_t;
  using Floats = float32x4_t;

  static Bytes load(const int8_t* from) { return vld1q_s8(from); }
  static Ints load(const int32_t* from) { return vld1q_s32(from); }
  static Floats load(const float* from) { return vld1q_f32(from); }
  static void store(int32_t* to, Ints value) { vst1q_s32(to, value); }
  static void store(float* to, Floats value) { vst1q_f32(to, value); }
  static Floats splat(float value) { return vdupq_n_f32(value); }
  static Bytes splat_quad(const uint8_t* from) {
    return vreinterpretq_s8_s32(vdupq_n_s32(load_unaligned<int32_t>(from)));
  }

  static OCRFAST_INLINE Ints dot_add(Ints sums, Bytes activations, Bytes weights) {
    return vdotq_s32(sums, activations, weights);
  }

  static Bytes load(const uint8_t* from) { return vreinterpretq_s8_u8(vld1q_u8(from)); }
  static OCRFAST_INLINE Bytes load_sliding_quads(const uint8_t* from) {
    const uint8_t order[] = {0, 1, 2, 3, 1, 2, 3, 4, 2, 3, 4, 5, 3, 4, 5, 6};
    return vqtbl1q_s8(load(from), vld1q_u8(order));
  }
  static OCRFAST_INLINE Ints wide_dot_add(Ints sums, Bytes pixels, Bytes weights) {
    // Read as signed, the top bit alone is -128.
    const Bytes low = vandq_s8(pixels, vdupq_n_s8(127));
    return vsubq_s32(vdotq_s32(sums, low, weights),
                     vdotq_s32(vdupq_n_s32(0), veorq_s8(pixels, low), weights));
  }
  static OCRFAST_INLINE Ints squared_difference_add(Ints sums, Bytes a, Bytes b, Bytes mask) {
    const uint8x16_t differences = vandq_u8(
        vabdq_u8(vreinterpretq_u8_s8(a), vreinterpretq_u8_s8(b)), vreinterpretq_u8_s8(mask));
    return vreinterpretq_s32_u32(vdotq_u32(vreinterpretq_u32_s32(sums), differences, differences));
  }
  static Ints splat_int(int32_t value) { return vdupq_n_s32(value); }
  static uint32_t compare_greater(Ints a, Ints b) {
    const uint32_t bit_values[] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vcgtq_s32(a, b), vld1q_u32(bit_values)));
  }
  static int32_t sum_lanes(Ints value) { return vaddvq_s32(value); }
  static float sum_lanes(Floats value) {
    return vaddv_f32(vadd_f32(vget_low_f32(value), vget_high_f32(value)));
  }
  static Floats sub(Floats a, Floats b) { return vsubq_f32(a, b); }
  static OCRFAST_INLINE void transpose(Floats* rows) {
    const Floats a = vzip1q_f32(rows[0], rows[2]), b = vzip2q_f32(rows[0], rows[2]);
    const Floats c = vzip1q_f32(rows[1], rows[3]), d = vzip2q_f32(rows[1], rows[3]);
    rows[0] = vzip1q_f32(a, c);
    rows[1] = vzip2q_f32(a, c);
    rows[2] = vzip1q_f32(b, d);
    rows[3] = vzip2q_f32(b, d);
  }
  using Bits = uint32x4_t;
  static Bits bit_and(Bits a, Bits b) { return vandq_u32(a, b); }
  static Bits bit_or(Bits a, Bits b) { return vorrq_u32(a, b); }
  static bool has_any_bit(Bits a) { return vmaxvq_u32(a) != 0; }

  static Floats to_floats(Ints value) { return vcvtq_f32_s32(value); }
  static Floats add(Floats a, Floats b) { return vaddq_f32(a, b); }
  static Floats mul(Floats a, Floats b) { return vmulq_f32(a, b); }
  static Floats min(Floats a, Floats b) { return vminq_f32(a, b); }
  static Floats max(Floats a, Floats b) { return vmaxq_f32(a, b); }

  static Floats load_bytes_as_floats(const uint8_t* from) {
    const uint8x8_t bytes = vcreate_u8(load_unaligned<uint32_t>(from));
    return vcvtq_f32_u32(vmovl_u16(vget_low_u16(vmovl_u8(bytes))));
  }
  static void store_as_bytes(uint8_t* to, Floats value) {
    const uint16x4_t shorts = vmovn_u32(vcvtnq_u32_f32(value));
    const uint32_t bytes =
        vget_lane_u32(vreinterpret_u32_u8(vmovn_u16(vcombine_u16(shorts, shorts))), 0);
    std::memcpy(to, &bytes, sizeof bytes);
  }

  static uint32_t compare_greater(Floats a, Floats b) {
    const uint32_t bit_values[] = {1, 2, 4, 8};
    return vaddvq_u32(vandq_u32(vcgtq_f32(a, b), vld1q_u32(bit_values)));
  }
  static uint64_t compare_bytes_above(const uint8_t* from, uint8_t threshold) {
    const uint8x16_t bit_values = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    const auto compare_quarter = [&](int i) {
      return vandq_u8(vcgtq_u8(vld1q_u8(from + 16 * i), vdupq_n_u8(threshold)), bit_values);
    };
    const uint8x16_t sums = vpaddq_u8(vpaddq_u8(compare_quarter(0), compare_quarter(1)),
                                      vpaddq_u8(compare_quarter(2), compare_quarter(3)));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
  }
};

}  // namespace
}  // namespace ocrfast::simd
