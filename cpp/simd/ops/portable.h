#pragma once

namespace ocrfast::simd {
namespace {

constexpr Isa kThisIsa = Isa::kPortable;

struct Ops {
  /// 32-bit lanes in a vector, and the number of accumulator vectors that fit in registers.
  static constexpr int kLanes = 4;
  static constexpr int kAccumulators = 8;

  struct Bytes {
    int8_t values[4 * kLanes];
  };
  struct Ints {
    int32_t values[kLanes];
  };
  struct Floats {
    float values[kLanes];
  };

  template <class Vector, class Lane>
  static OCRFAST_INLINE Vector make_vector(Lane lane) {
    Vector result;
    for (int i = 0; i < kLanes; ++i) result.values[i] = lane(i);
    return result;
  }

  static Bytes load(const int8_t* from) { return load_unaligned<Bytes>(from); }
  static Ints load(const int32_t* from) { return load_unaligned<Ints>(from); }
  static Floats load(const float* from) { return load_unaligned<Floats>(from); }
  static void store(int32_t* to, Ints value) { std::memcpy(to, &value, sizeof value); }
  static void store(float* to, Floats value) { std::memcpy(to, &value, sizeof value); }
  static Floats splat(float value) {
    return make_vector<Floats>([&](int) { return value; });
  }

  /// Broadcasts a quad (four bytes) to every lane.
  static Bytes splat_quad(const uint8_t* from) {
    const auto quads = make_vector<Ints>([&](int) { return load_unaligned<int32_t>(from); });
    return load_unaligned<Bytes>(&quads);
  }

  /// Adds to each lane the dot product of its four bytes. `activations` must lie in 0..127:
  /// then they may be read as signed (NEON), and a pair of products cannot saturate 16 bits (AVX2).
  static OCRFAST_INLINE Ints dot_add(Ints sums, Bytes activations, Bytes weights) {
#if defined(__GNUC__)
    // Shifts within lanes, on GCC vector types, compile well for both SSE2 and baseline NEON.
    using Pairs = int16_t __attribute__((vector_size(16)));
    using Quads = int32_t __attribute__((vector_size(16)));
    const auto a = load_unaligned<Pairs>(&activations), b = load_unaligned<Pairs>(&weights);
    const Pairs pairs = (a & 255) * (b << 8 >> 8) + (a >> 8) * (b >> 8);
    const auto quads = load_unaligned<Quads>(&pairs);
    const Quads result = load_unaligned<Quads>(&sums) + (quads << 16 >> 16) + (quads >> 16);
    return load_unaligned<Ints>(&result);
#else
    return wide_dot_add(sums, activations, weights);
#endif
  }

  static Bytes load(const uint8_t* from) { return load_unaligned<Bytes>(from); }

  /// Lane i holds from[i..i + 3]. May read 32 bytes.
  static Bytes load_sliding_quads(const uint8_t* from) {
    Bytes result;
    for (int i = 0; i < kLanes; ++i) std::memcpy(result.values + 4 * i, from + i, 4);
    return result;
  }

  /// `dot_add` for `pixels` in 0..255. It costs twice as much on AVX2 and NEON.
  static OCRFAST_INLINE Ints wide_dot_add(Ints sums, Bytes pixels, Bytes weights) {
    return make_vector<Ints>([&](int i) {
      int32_t sum = sums.values[i];
      for (int k = 4 * i; k < 4 * i + 4; ++k) sum += uint8_t(pixels.values[k]) * weights.values[k];
      return sum;
    });
  }

  /// Adds to each lane the squared differences of its four unsigned bytes, where `mask` is
  /// 255.
  static OCRFAST_INLINE Ints squared_difference_add(Ints sums, Bytes a, Bytes b, Bytes mask) {
    return make_vector<Ints>([&](int i) {
      int32_t sum = sums.values[i];
      for (int k = 4 * i; k < 4 * i + 4; ++k) {
        const int difference =
            uint8_t(a.values[k] & mask.values[k]) - uint8_t(b.values[k] & mask.values[k]);
        sum += difference * difference;
      }
      return sum;
    });
  }

  static Ints splat_int(int32_t value) {
    return make_vector<Ints>([&](int) { return value; });
  }
  static uint32_t compare_greater(Ints a, Ints b) {
    uint32_t bits = 0;
    for (int i = 0; i < kLanes; ++i) bits |= uint32_t{a.values[i] > b.values[i]} << i;
    return bits;
  }

  /// The sum of the lanes, by adding the upper half to the lower until one is left.
  static int32_t sum_lanes(Ints v) {
    return (v.values[0] + v.values[2]) + (v.values[1] + v.values[3]);
  }
  static float sum_lanes(Floats v) {
    return (v.values[0] + v.values[2]) + (v.values[1] + v.values[3]);
  }

  static Floats sub(Floats a, Floats b) {
    return make_vector<Floats>([&](int i) { return a.values[i] - b.values[i]; });
  }

  /// Transposes a square of kLanes vectors.
  static OCRFAST_INLINE void transpose(Floats* rows) {
    Floats columns[kLanes];
    for (int j = 0; j < kLanes; ++j)
      columns[j] = make_vector<Floats>([&](int i) { return rows[i].values[j]; });
    for (int j = 0; j < kLanes; ++j) rows[j] = columns[j];
  }
  /// A vector used as a bit set; `Bits{}` has none set.
  struct Bits {
    uint64_t low, high;
  };
  static Bits bit_and(Bits a, Bits b) { return {a.low & b.low, a.high & b.high}; }
  static Bits bit_or(Bits a, Bits b) { return {a.low | b.low, a.high | b.high}; }
  static bool has_any_bit(Bits a) { return (a.low | a.high) != 0; }

  static Floats to_floats(Ints value) {
    return make_vector<Floats>([&](int i) { return static_cast<float>(value.values[i]); });
  }
  static Floats add(Floats a, Floats b) {
    return make_vector<Floats>([&](int i) { return a.values[i] + b.values[i]; });
  }
  static Floats mul(Floats a, Floats b) {
    return make_vector<Floats>([&](int i) { return a.values[i] * b.values[i]; });
  }
  static Floats min(Floats a, Floats b) {
    return make_vector<Floats>([&](int i) { return scalar_min(a.values[i], b.values[i]); });
  }
  static Floats max(Floats a, Floats b) {
    return make_vector<Floats>([&](int i) { return scalar_max(a.values[i], b.values[i]); });
  }

  /// Loads one unsigned byte per lane.
  static Floats load_bytes_as_floats(const uint8_t* from) {
    return make_vector<Floats>([&](int i) { return static_cast<float>(from[i]); });
  }

  /// Rounds values in 0..255 to the nearest integer, ties to even, and stores a byte for
  /// each.
  static void store_as_bytes(uint8_t* to, Floats value) {
    constexpr float kRoundingConstant = 12582912.0f;  // 1.5 * 2^23: adding it rounds.
    for (int i = 0; i < kLanes; ++i) {
      to[i] = static_cast<uint8_t>(value.values[i] + kRoundingConstant - kRoundingConstant);
    }
  }

  /// Bit i tells whether lane i of `a` is greater than that of `b`.
  static uint32_t compare_greater(Floats a, Floats b) {
    uint32_t bits = 0;
    for (int i = 0; i < kLanes; ++i) bits |= uint32_t{a.values[i] > b.values[i]} << i;
    return bits;
  }

  /// Bit i tells whether from[i] > threshold, for 64 bytes.
  static uint64_t compare_bytes_above(const uint8_t* from, uint8_t threshold) {
    uint64_t bits = 0;
    for (int i = 0; i < 64; ++i) bits |= uint64_t{from[i] > threshold} << i;
    return bits;
  }
};

}  // namespace
}  // namespace ocrfast::simd
