// Selects the color channel in which a line is read.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "simd/kernels/pixels.h"

namespace ocrfast::image {

class ChannelSelector {
 public:
  /// Adds the difference between two nearby pixels of three channels each.
  void add_gradient(const uint8_t* first, const uint8_t* second) {
    int sum = 0;
    for (int channel = 0; channel < 3; ++channel) {
      const int gradient = first[channel] - second[channel];
      energies_[channel] += 9 * gradient * gradient;
      sum += gradient;
    }
    // The mean has less noise and no subpixel fringes, so a channel needs three times its energy.
    energies_[simd::kMeanChannel] += 3 * sum * sum;
  }

  /// Returns the channel with the most gradient energy, or simd::kMeanChannel.
  int select_channel() const {
    return static_cast<int>(std::ranges::max_element(energies_) - energies_.begin());
  }

 private:
  std::array<int64_t, 4> energies_{0, 0, 0, 1};
};

}  // namespace ocrfast::image
