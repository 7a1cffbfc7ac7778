#include "simd/isa.h"

#include <atomic>
#include <cstdint>
#include <stdexcept>

#if defined(OCRFAST_X86) && defined(_MSC_VER)
#include <intrin.h>
#elif defined(OCRFAST_X86)
#include <cpuid.h>
#elif defined(OCRFAST_ARM) && defined(__linux__)
#include <sys/auxv.h>
#elif defined(OCRFAST_ARM) && defined(_WIN32)
#include <windows.h>
#endif

namespace ocrfast::simd {
namespace {

constexpr const char* kIsaNames[] = {"portable", "avx2", "avxvnni", "avx512vnni", "neon"};

const char* get_isa_name(Isa isa) { return kIsaNames[static_cast<int>(isa)]; }

std::vector<Isa> detect_isas() {
  bool avx2 = false, avx_vnni = false, avx512 = false, neon = false;
#if defined(OCRFAST_X86) && defined(_MSC_VER)
  const auto has_bits = [](uint64_t value, uint64_t bits) { return (value & bits) == bits; };
  int leaf0[4], leaf1[4], leaf7[4], leaf7_subleaf1[4];
  __cpuid(leaf0, 0);
  __cpuid(leaf1, 1);
  __cpuidex(leaf7, 7, 0);
  __cpuidex(leaf7_subleaf1, 7, 1);
  // OSXSAVE, POPCNT and FMA; XCR0 then tells which registers the system saves.
  if (leaf0[0] >= 7 && has_bits(leaf1[2], 1u << 27 | 1u << 23 | 1u << 12)) {
    avx2 = has_bits(_xgetbv(0), 0x06) && has_bits(leaf7[1], 1u << 3 | 1u << 5 | 1u << 8);
    avx_vnni = avx2 && leaf7[0] >= 1 && has_bits(leaf7_subleaf1[0], 1u << 4);
    avx512 = avx2 && has_bits(_xgetbv(0), 0xe6) && has_bits(leaf7[2], 1u << 11) &&
             has_bits(leaf7[1], 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31);
  }
#elif defined(OCRFAST_X86)
  __builtin_cpu_init();
  avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
         __builtin_cpu_supports("popcnt");
  // Clang before 18 has no feature name for AVX-VNNI. An unknown subleaf reads as zeros.
  unsigned leaf7_subleaf1 = 0, unused;
  avx_vnni = avx2 && __get_cpuid_count(7, 1, &leaf7_subleaf1, &unused, &unused, &unused) &&
             (leaf7_subleaf1 & 1u << 4);
  avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
           __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
           __builtin_cpu_supports("avx512vnni");
#elif defined(OCRFAST_ARM) && defined(__linux__)
  neon = getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
#elif defined(OCRFAST_ARM) && defined(_WIN32)
  neon = IsProcessorFeaturePresent(PF_ARM_V82_DP_INSTRUCTIONS_AVAILABLE);
#elif defined(OCRFAST_ARM) && defined(__APPLE__)
  neon = true;  // Every Apple silicon Mac supports dot products.
#endif
  std::vector<Isa> isas;
  if (avx512) isas.push_back(Isa::kAvx512);
  if (avx_vnni) isas.push_back(Isa::kAvxVnni);
  if (avx2) isas.push_back(Isa::kAvx2);
  if (neon) isas.push_back(Isa::kNeon);
  isas.push_back(Isa::kPortable);
  return isas;
}

std::atomic<Isa> current_isa{detect_isas().front()};

}  // namespace

std::vector<std::string> get_supported_isas() {
  std::vector<std::string> names;
  for (Isa isa : detect_isas()) names.emplace_back(get_isa_name(isa));
  return names;
}

Isa get_active_isa() { return current_isa.load(std::memory_order_relaxed); }

std::string get_active_isa_name() { return get_isa_name(get_active_isa()); }

void set_active_isa(const std::string& name) {
  std::string choices;
  for (Isa isa : detect_isas()) {
    if (name == get_isa_name(isa)) return current_isa.store(isa, std::memory_order_relaxed);
    choices += std::string(choices.empty() ? "" : ", ") + get_isa_name(isa);
  }
  throw std::invalid_argument("ISA '" + name +
                              "' is not supported by this CPU; expected one of: " + choices);
}

}  // namespace ocrfast::simd
