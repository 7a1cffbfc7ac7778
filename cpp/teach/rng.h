// A seeded random number generator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>

namespace ocrfast::teach {

/// Gives the same sequence on every platform, which the standard distributions do not guarantee.
class Rng {
 public:
  explicit Rng(uint64_t seed) : engine_(seed) {}

  /// Returns a value in [0, 1).
  float sample_uniform() { return static_cast<float>(engine_() >> 40) / (1 << 24); }

  /// Returns a value in [0, count).
  size_t sample_index(size_t count) { return engine_() % count; }

  /// Approximates a standard normal value by a sum of three uniform values. It lies in [-3, 3].
  float sample_normal() {
    float sum = -1.5f;
    for (int i = 0; i < 3; ++i) sum += sample_uniform();
    return 2 * sum;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace ocrfast::teach
