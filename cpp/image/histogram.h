#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "core/geometry.h"
#include "image/image.h"

namespace ocrfast::image {

/// Calls `visit(x, y)` for about `sample_count` positions spread over `box`.
template <class Visitor>
void sample_positions(const Box& box, int sample_count, Visitor visit) {
  const int y_step = std::max(1, box.height() / 16);
  const int64_t pixel_count = int64_t{box.width()} * (box.height() / y_step);
  const int x_step = static_cast<int>(std::max<int64_t>(1, pixel_count / sample_count));
  // Each row has a different offset, to avoid aliasing with evenly spaced strokes.
  for (int y = box.top, row = 0; y < box.bottom; y += y_step, ++row) {
    const int offset = static_cast<int>(int64_t{x_step} * (row * 5 % 13) / 13);
    for (int x = box.left + offset; x < box.right; x += x_step) visit(x, y);
  }
}

/// A histogram of gray values, 0 to 255.
class Histogram {
 public:
  Histogram() = default;

  /// Counts about `sample_count` pixels spread over `box`.
  Histogram(const Plane& plane, const Box& box, int sample_count) {
    sample_positions(box, sample_count, [&](int x, int y) { add(plane.row(y)[x]); });
  }

  void add(int gray_value) {
    ++counts_[gray_value];
    ++total_;
  }

  /// Returns the lowest gray value that more than `fraction` of the samples do not exceed.
  uint8_t compute_quantile(float fraction) const {
    int remaining = std::min(static_cast<int>(fraction * static_cast<float>(total_)), total_ - 1);
    int gray_value = 0;
    while (gray_value < 255 && (remaining -= counts_[gray_value]) >= 0) ++gray_value;
    return static_cast<uint8_t>(gray_value);
  }

 private:
  std::array<int, 256> counts_{};
  int total_ = 0;
};

}  // namespace ocrfast::image
