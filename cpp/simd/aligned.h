#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>
#include <vector>

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#endif

namespace ocrfast::simd {

template <class T>
struct CacheLineAllocator {
  using value_type = T;
  static constexpr size_t kAlignment = 64;

  CacheLineAllocator() = default;
  template <class U>
  CacheLineAllocator(const CacheLineAllocator<U>&) {}

  /// Aligns manually, because glibc's aligned allocations bypass its fast bins. The byte before the
  /// returned address stores its offset from the start of the block.
  T* allocate(size_t count) {
    auto* block = static_cast<uint8_t*>(::operator new(count * sizeof(T) + kAlignment));
    const size_t offset = kAlignment - reinterpret_cast<uintptr_t>(block) % kAlignment;
    block[offset - 1] = static_cast<uint8_t>(offset);
#if defined(__SANITIZE_ADDRESS__)
    ASAN_POISON_MEMORY_REGION(block + offset + count * sizeof(T), kAlignment - offset);
#endif
    return reinterpret_cast<T*>(block + offset);
  }
  void deallocate(T* memory, size_t) {
    auto* bytes = reinterpret_cast<uint8_t*>(memory);
    ::operator delete(bytes - bytes[-1]);
  }

  template <class U>
  void construct(U* address) {
    ::new (address) U;
  }
  bool operator==(const CacheLineAllocator&) const = default;
};

/// A cache-line-aligned vector. `resize` without a value leaves the new elements uninitialized.
template <class T>
using Buffer = std::vector<T, CacheLineAllocator<T>>;

template <class T>
constexpr T round_up(T value, T step) {
  return (value + step - 1) / step * step;
}

}  // namespace ocrfast::simd
