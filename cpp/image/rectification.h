// Resamples a line at any angle, or along a curve, into a horizontal strip.
#pragma once

#include "core/line_path.h"
#include "image/image.h"
#include "image/line_image.h"

namespace ocrfast::image {

/// Lengths are in text heights.
struct RectificationParams {
  float vertical_margin = 0.45f, end_margin = 0.5f;
  /// A line whose ends differ less in y is copied without interpolation, which would blur it.
  float max_horizontal_rise = 0.15f;
  float max_bicubic_height = 16;  ///< In pixels. Larger text is interpolated linearly.
  float min_shear = 0.1f;         ///< The encoder tolerates a smaller one.
};

/// Writes the strip of `path` to `line`, in the channel that `crop_line` would select.
///
/// The strip's region is centered on the path's center, so `LinePath::map_box` maps its coordinates
/// to the image. `line.path` becomes the path that was sampled, which is aligned with the pixels
/// and includes the shear that perspective causes.
void rectify_line(const Image& image, LinePath path, LineImage& line,
                  const RectificationParams& params = {});

}  // namespace ocrfast::image
