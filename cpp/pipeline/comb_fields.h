// The separators of a comb field, which the handwriting model reads as the digit 1.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "core/page.h"
#include "image/image.h"
#include "simd/aligned.h"

namespace ocrfast::pipeline {

/// A separator is a thin, straight stroke that ends on a horizontal rule. Lengths are fractions of
/// its height.
struct CombParams {
  int min_contrast = 40;  ///< In gray values.
  float max_width = 0.2f;
  float min_rule_length = 0.6f;  ///< To the left or right of it.
  /// A comb has at least this many separators of equal height at multiples of one pitch. No writer
  /// is that regular.
  size_t min_separator_count = 3;
  float tolerance = 0.04f;   ///< Of the height and the pitch,
  int tolerance_pixels = 1;  ///< plus this.
};

/// Returns the separators among the characters of the page's upright lines, rejected or not.
std::vector<Box> find_comb_separators(const image::Image& image, const Page& page,
                                      const CombParams& params);

/// Returns a copy of `image` in `storage`, in which `separators` have the color beside them.
image::Image erase_separators(const image::Image& image, std::span<const Box> separators,
                              simd::Buffer<uint8_t>& storage);

}  // namespace ocrfast::pipeline
