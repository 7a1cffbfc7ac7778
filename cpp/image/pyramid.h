#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "image/image.h"
#include "simd/aligned.h"

namespace ocrfast::image {

/// An image at scales 1, 1/2, 1/4 ... Each level is computed on first access, so a pyramid is not
/// thread-safe. Level 0 views the source pixels, which must outlive the pyramid.
class Pyramid {
 public:
  explicit Pyramid(const Image& image) : levels_{image} {}

  Image operator[](size_t level) {
    while (levels_.size() <= level)
      levels_.push_back(downscale_by_two(levels_.back(), storage_.emplace_back()));
    return levels_[level];
  }

 private:
  std::vector<Image> levels_;
  std::vector<simd::Buffer<uint8_t>> storage_;
};

}  // namespace ocrfast::image
