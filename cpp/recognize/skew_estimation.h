// Estimates the slope of the text in a line image by the projection profile method.
#pragma once

#include "image/edge_profile.h"
#include "image/line_image.h"
#include "recognize/line_metrics.h"

namespace ocrfast::recognize {

/// Returns the slope, in rows per column, at which the row profiles of the image's vertical slices
/// sum to the sharpest profile, or 0 if no slope is clearly better than none.
float estimate_slope(const image::LineImage& line, const image::EdgeProfile& edges,
                     const DeskewParams& params);

}  // namespace ocrfast::recognize
