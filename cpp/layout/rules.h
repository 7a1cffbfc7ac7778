// The rules of a page in the coordinates of layout analysis.
#pragma once

#include <span>
#include <vector>

#include "core/geometry.h"
#include "layout/layout_box.h"

namespace ocrfast::layout {

/// A nearly horizontal or vertical line on the deskewed page, in pixels.
struct LayoutRule {
  Interval extent;  ///< Along the rule.
  float position;   ///< Across the rule, at the center of `extent`.
  float slope = 0;

  float get_position(float along) const { return position + slope * (along - extent.center()); }
};

/// Each list is sorted by position.
struct LayoutRules {
  std::vector<LayoutRule> horizontal{}, vertical{};
};

/// Distances are in text heights.
struct RuleMergingParams {
  /// Parallel rules within this distance, such as the two edges of a line, are one rule
  float max_distance = 0.42f;
  /// if the gap between their ends is at most this.
  float max_gap = 0.5f;
};

/// Maps a point of the upright page, whose lines have `skew_slope`, to the deskewed page.
inline Point deskew_point(Point point, float skew_slope) {
  return {point.x + skew_slope * point.y, point.y - skew_slope * point.x};
}

/// Returns the position of `rule` after its image is rotated clockwise by `quarter_turns`.
Rule rotate_rule(Rule rule, float image_width, float image_height, int quarter_turns);

/// Deskews the rules of an upright page, and merges those that continue each other.
LayoutRules deskew_rules(std::span<const Rule> rules, float skew_slope, float text_height,
                         const RuleMergingParams& params = {});

/// Returns the part of the sorted `rules` whose positions are in `range`.
std::span<const LayoutRule> select_rules(std::span<const LayoutRule> rules, Interval range);

/// Returns whether two perpendicular rules intersect at least `margin` pixels from all their ends.
/// With a negative margin, they may end that far short of each other.
bool have_intersection(const LayoutRule& first, const LayoutRule& second, float margin);

}  // namespace ocrfast::layout
