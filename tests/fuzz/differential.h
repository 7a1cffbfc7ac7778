#pragma once

#include <cstdlib>
#include <iostream>
#include <string>

#include "simd/isa.h"

namespace ocrfast::testing {

/// Aborts unless `compute()` returns the same value on every supported ISA.
template <class Compute>
void require_identical_results(const Compute& compute) {
  simd::set_active_isa("portable");
  const auto expected = compute();
  for (const std::string& isa : simd::get_supported_isas()) {
    if (isa == "portable") continue;
    simd::set_active_isa(isa);
    if (compute() != expected) {
      std::cerr << "the result on " << isa << " differs from the portable one\n";
      std::abort();
    }
  }
}

}  // namespace ocrfast::testing
