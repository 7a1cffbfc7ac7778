// The pixels of one text line: cropped, converted to gray and deskewed.
#pragma once

#include <optional>

#include "core/line_path.h"
#include "core/segment.h"
#include "image/image.h"

namespace ocrfast::image {

struct LineImage {
  TextRegion region;
  Plane pixels;  ///< The margins hold the background's gray value.
  /// Set by `rectify_line`. The coordinates of `region` are then those that this path maps.
  std::optional<LinePath> path{};

  /// Maps the point (x, y) of `pixels` to the source image's y.
  float to_image_y(float x, float y) const { return region.box.top + y + region.slope * x; }
};

/// Sets each margin to the median gray value of the pixels near it.
void fill_margins_with_background(Plane& plane);

/// Crops a non-empty region into `line`, reusing its memory. The gray value is the mean of the
/// color channels, or one channel if it has much more contrast; the channel order is irrelevant.
void crop_line(const Image& image, const TextRegion& region, LineImage& line);

/// Removes a remaining `slope` from `line`, about its center, and updates its region.
///
/// Taught samples store coordinates in the deskewed image, so a change here misaligns saved ones.
void deskew_line(LineImage& line, float slope);

}  // namespace ocrfast::image
