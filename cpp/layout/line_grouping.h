// Groups boxes that are side by side into lines.
#pragma once

#include <span>
#include <vector>

#include "layout/layout_box.h"

namespace ocrfast::layout {

struct LineGroupingParams {
  /// Vertical overlap above which two boxes are on one line, as a fraction of the smaller height.
  float min_overlap = 0.4f;
  /// Number of most recent lines that a box may join. On a curved page, the next line can start
  /// before the current one ends.
  int max_open_line_count = 2;
};

/// Returns the lines of the boxes at `indices` from the top, each ordered from the left.
std::vector<BoxIndices> group_lines(std::span<const LayoutBox> boxes, BoxIndices indices,
                                    const LineGroupingParams& params);

/// Boxes between two horizontal cuts.
struct Band {
  BoxIndices indices;
  Interval y_range;
};

/// Returns the groups of the boxes at `indices` that horizontal cuts separate, from the top.
std::vector<Band> split_bands(std::span<const LayoutBox> boxes, BoxIndices indices);

/// Returns the usual gap between `bands` in pixels, or `default_gap` if there are fewer than two.
float estimate_line_gap(std::span<const Band> bands, float default_gap);

}  // namespace ocrfast::layout
