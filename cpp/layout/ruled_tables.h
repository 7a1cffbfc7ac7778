// Locates tables by their grids of rules.
#pragma once

#include <vector>

#include "layout/layout_box.h"
#include "layout/page_words.h"
#include "layout/phrases.h"

namespace ocrfast::layout {

/// Distances are in text heights.
struct GridParams {
  /// Two rules cross if each continues this far on both sides. Outer borders therefore cross none.
  float min_arm_length = 0.9f;
  /// Distance within which rules end at the same position.
  float end_tolerance = 1.5f;
  /// Height of the tallest row that can be added to a grid without crossing its vertical rules.
  float max_added_row_height = 12;
};

struct Grid {
  Interval x_range, y_range;

  bool contains(const LayoutBox& box) const {
    return x_range.contains(box.center_x()) && y_range.contains(box.center_y());
  }
};

/// Returns the areas of crossing rules, the largest first. Not every grid is a table.
std::vector<Grid> find_grids(const PageWords& page, const LayoutRules& rules,
                             const GridParams& params, const PhraseParams& phrase_params);

}  // namespace ocrfast::layout
