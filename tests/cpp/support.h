// Helpers shared by the C++ tests.
#pragma once

#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include "simd/isa.h"

namespace ocrfast::testing {

/// Calls `test()` once on each ISA that the CPU supports. A failure reports the ISA's name.
template <class Test>
void for_each_isa(const Test& test) {
  struct IsaGuard {
    std::string initial_isa = simd::get_active_isa_name();
    ~IsaGuard() { simd::set_active_isa(initial_isa); }
  } guard;
  for (const std::string& isa : simd::get_supported_isas()) {
    CAPTURE(isa);
    simd::set_active_isa(isa);
    test();
  }
}

/// Returns `count` uniform values in min..max. They depend only on the arguments, unlike those of
/// the standard distributions, which differ between standard libraries.
template <class T>
std::vector<T> make_random_values(size_t count, double min, double max, uint32_t seed = 1) {
  std::mt19937 rng(seed);
  std::vector<T> values(count);
  for (T& value : values) {
    const double fraction = static_cast<double>(rng()) / 4294967296.0;
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(min + static_cast<double>(int64_t(fraction * (max - min + 1))));
    } else {
      value = static_cast<T>(min + fraction * (max - min));
    }
  }
  return values;
}

}  // namespace ocrfast::testing

using ocrfast::testing::for_each_isa;
using ocrfast::testing::make_random_values;
