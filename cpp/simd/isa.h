// Run-time dispatch among the per-ISA builds of the kernels.
#pragma once

#include <string>
#include <vector>

#include "simd/architecture.h"

namespace ocrfast::simd {

enum class Isa { kPortable, kAvx2, kAvxVnni, kAvx512, kNeon };

/// Names of the ISAs that this CPU can run, fastest first.
std::vector<std::string> get_supported_isas();

/// The fastest supported ISA, unless `set_active_isa` chose another.
Isa get_active_isa();
std::string get_active_isa_name();

/// Switches every thread to the named ISA. Throws std::invalid_argument if the CPU lacks it.
void set_active_isa(const std::string& name);

/// A family of kernels is a struct of function pointers. Its source, in simd/kernels/, specializes
/// this for `kThisIsa` and is compiled once per ISA.
template <class Family, Isa isa>
const Family& get_isa_kernels();

/// Returns the family's kernels for the active ISA.
template <class Family>
const Family& get_kernels() {
  switch (get_active_isa()) {
#if defined(OCRFAST_X86)
    case Isa::kAvx512:
      return get_isa_kernels<Family, Isa::kAvx512>();
    case Isa::kAvxVnni:
      return get_isa_kernels<Family, Isa::kAvxVnni>();
    case Isa::kAvx2:
      return get_isa_kernels<Family, Isa::kAvx2>();
#elif defined(OCRFAST_ARM)
    case Isa::kNeon:
      return get_isa_kernels<Family, Isa::kNeon>();
#endif
    default:
      return get_isa_kernels<Family, Isa::kPortable>();
  }
}

}  // namespace ocrfast::simd
