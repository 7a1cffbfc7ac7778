// Estimates the slope of a line and of a page from the bottoms of edge components.
#pragma once

#include <span>

#include "core/geometry.h"

namespace ocrfast::detect {

/// Slopes are dy/dx.
struct SkewParams {
  /// The second and third fits of a line exclude components further than this from the previous
  /// fit, in text heights plus one pixel.
  double coarse_tolerance = 0.25, fine_tolerance = 0.1;
  /// Number of components that a fit needs.
  int min_fit_component_count = 3;
  /// A line's slope is clamped to this magnitude.
  float max_line_slope = 0.3f;

  /// The page's slope uses at most about this many components,
  int max_sample_count = 1500;
  /// each at least this many pixels high.
  int min_sample_height = 4;
  /// With fewer such components, the page is taken as horizontal.
  int min_sample_count = 6;
  /// Factor by which a skewed alignment must beat the horizontal one.
  double min_gain = 1.03;
  /// Candidate slopes differ by this many pixels over the width of the text,
  float step_rise = 1.5f;
  /// with that step clamped to this range.
  float min_slope_step = 0.0015f, max_slope_step = 0.008f;
  /// Number of candidates on each side of the initial slope.
  int step_count = 7;
};

/// Fits a line to the bottoms of `boxes` by least squares, then twice more without descenders and
/// raised components. `boxes` must not be empty.
float fit_line_slope(std::span<const Box> boxes, float text_height, const SkewParams& params);

/// Returns the slope near `initial_slope` at which the bottoms of `boxes` align best across the
/// whole page, so that the far ends of a table row match, or 0 if none is clearly better than
/// horizontal. The boxes lie within `height` rows.
float refine_page_slope(std::span<const Box> boxes, float initial_slope, int height,
                        const SkewParams& params);

inline float get_center_x(const Box& box) { return static_cast<float>(box.left + box.right) / 2; }

}  // namespace ocrfast::detect
