// A fallback for lines whose characters touch, and which were therefore detected as one region.
#pragma once

#include <vector>

#include "core/segment.h"
#include "image/line_image.h"

namespace ocrfast::detect {

/// A line's core is a run of rows with high edge energy.
struct LineSplittingParams {
  /// Each core row exceeds this fraction of the mean row energy.
  float min_energy_fraction = 0.5f;
  /// Minimum height of a core in pixels.
  int min_core_height = 5;
  /// Maximum height of a core, as a fraction of the enclosing region's text height.
  float max_core_height_fraction = 0.6f;
  /// Margin above and below a core, in core heights plus one pixel.
  double vertical_margin = 2.0 / 3;
  /// Margin at each end of a line, in pixels.
  int side_margin = 2;
  /// A line's text height as a multiple of its core height.
  float text_height_factor = 1.15f;
};

/// Returns the regions of the lines in `line_image`, from the top, or none if it has fewer than
/// two. `line_image.region` must have a `text_height`.
std::vector<TextRegion> split_touching_lines(const image::LineImage& line_image,
                                             const LineSplittingParams& params = {});

}  // namespace ocrfast::detect
