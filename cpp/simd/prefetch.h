// Hints that memory will soon be read. The address, `base` + `offset`, may lie outside any array.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/architecture.h"

#if defined(_MSC_VER)
#include <intrin.h>
#endif

namespace ocrfast::simd {
namespace {

/// Prefetches into the L1 cache or, if `kIntoL2`, the L2 cache.
template <bool kIntoL2 = false>
#if defined(__GNUC__)
// GCC drops a call to a function that does nothing but prefetch.
__attribute__((always_inline))
#endif
inline void prefetch(const void* base, ptrdiff_t offset = 0) {
  [[maybe_unused]] const auto* address =
      reinterpret_cast<const char*>(reinterpret_cast<uintptr_t>(base) + offset);
#if defined(__GNUC__)
  __builtin_prefetch(address, 0, kIntoL2 ? 2 : 3);
#elif defined(OCRFAST_X86)
  _mm_prefetch(address, kIntoL2 ? _MM_HINT_T1 : _MM_HINT_T0);
#endif
}

}  // namespace
}  // namespace ocrfast::simd
