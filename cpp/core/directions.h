// Statistics over the directions of text lines.
#pragma once

#include <span>

#include "core/geometry.h"

namespace ocrfast {

struct WeightedDirection {
  Point direction;  ///< A unit vector.
  float weight;     ///< Positive.
};

/// Returns the weighted mean of the heaviest cluster of `items`, or the x axis if there are none. A
/// cluster holds the directions within `min_cosine` of one item. The time is linear.
Point find_dominant_direction(std::span<const WeightedDirection> items, float min_cosine);

}  // namespace ocrfast
