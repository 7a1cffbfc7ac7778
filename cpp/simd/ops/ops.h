// The vector primitives of the ISA being built. Only sources in simd/kernels/ include this.
//
// Everything here and in the kernels has internal linkage, and kernels call no inline library code
// (std::min, std::vector): the linker keeps one copy of such code, and it may be the AVX-512 one.
// portable.h documents each primitive; the other headers give the same results.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "simd/isa.h"
#include "simd/prefetch.h"

#if defined(_MSC_VER)
#include <intrin.h>
#define OCRFAST_INLINE __forceinline
#define OCRFAST_UNROLL
#else
#define OCRFAST_INLINE inline __attribute__((always_inline))
#define OCRFAST_UNROLL _Pragma("GCC unroll 32")
#endif

namespace ocrfast::simd {
namespace {

template <class T>
OCRFAST_INLINE T scalar_min(T a, T b) {
  return b < a ? b : a;
}

template <class T>
OCRFAST_INLINE T scalar_max(T a, T b) {
  return a < b ? b : a;
}

template <class T>
OCRFAST_INLINE T load_unaligned(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

/// `bits` must not be 0.
OCRFAST_INLINE uint32_t count_trailing_zeros(uint32_t bits) {
#if defined(_MSC_VER)
  unsigned long index;
  _BitScanForward(&index, bits);
  return index;
#else
  return static_cast<uint32_t>(__builtin_ctz(bits));
#endif
}

}  // namespace
}  // namespace ocrfast::simd

#if defined(OCRFAST_BUILD_AVX512)
#include "simd/ops/avx512.h"
#elif defined(OCRFAST_BUILD_AVX2) || defined(OCRFAST_BUILD_AVXVNNI)
#include "simd/ops/avx2.h"
#elif defined(OCRFAST_BUILD_NEON)
#include "simd/ops/neon.h"
#else
#include "simd/ops/portable.h"
#endif
