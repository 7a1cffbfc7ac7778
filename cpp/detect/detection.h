// The output of text detection.
#pragma once

#include <optional>
#include <vector>

#include "core/geometry.h"
#include "core/segment.h"

namespace ocrfast::detect {

/// All coordinates are in the pixels of the input image.
struct Detection {
  std::vector<TextRegion> regions{};  ///< The most text-like first.
  float skew_slope = 0;               ///< dy/dx of the page's lines.
  /// The median height of the text; empty if no region resembles a word.
  std::optional<float> text_height{};
  /// Components too short to be characters, such as dashes; empty if the page was deskewed.
  std::vector<Box> small_components{};
  std::vector<Box> components{};  ///< Every edge component.
};

}  // namespace ocrfast::detect
