// Layout analysis: groups boxes into lines and blocks, in reading order.
#pragma once

#include <span>
#include <vector>

#include "layout/layout_box.h"
#include "layout/rules.h"
#include "layout/zones.h"

namespace ocrfast::layout {

/// Distances are in text heights (top to baseline) unless a field gives another unit.
struct LayoutParams {
  /// Quantile of the baseline distances that is taken as the normal line spacing.
  float line_spacing_quantile = 0.3f;
  /// A block ends at a baseline distance above this multiple of the normal line spacing,
  float block_spacing_factor = 1.45f;
  /// with that threshold clamped to this range.
  float min_block_spacing = 2, max_block_spacing = 5;

  ZoneParams zones{};
};

/// Returns lines in reading order, which together hold each index of `boxes` once.
///
/// Columns of prose follow one another, and each row of a table is one line. Coordinates must be
/// finite, with `left <= right` and `top <= baseline`. Safe to call from any thread.
std::vector<LayoutLine> analyze_layout(std::span<const LayoutBox> boxes,
                                       const LayoutRules& rules = {},
                                       const LayoutParams& params = {});

}  // namespace ocrfast::layout
