// Groups edge components of similar height that follow each other closely.
#pragma once

#include <span>
#include <vector>

#include "detect/component_group.h"
#include "detect/edge_map.h"
#include "detect/skew.h"

namespace ocrfast::detect {

/// Distances are in heights of the group unless a field gives another unit.
struct GroupingParams {
  /// Maximum gap between a group and its next component. For a short component, the unit is
  /// `gap_component_weight` * its height + `gap_group_weight` * the group's, if that is smaller.
  float max_gap = 0.9f;
  float gap_component_weight = 1.5f, gap_group_weight = 0.5f;
  /// A group with at least this many strokes is established as text. One tall component, such as
  /// an icon or a frame, is not.
  int min_established_stroke_count = 3;
  /// Intersection over union of the row ranges above which a component joins a group: in general,
  /// for an established group, and if either is a rule.
  float min_overlap = 0.5f, min_established_overlap = 0.42f, min_rule_overlap = 0.72f;
  /// Added to an established group's overlap when groups compete for a component.
  float established_bonus = 0.2f;
  /// Minimum weight of a new component in the running mean of a group's top and bottom.
  float min_update_weight = 0.2f;

  /// Punctuation extends an established group without changing its shape. It is closer than this,
  float max_punctuation_gap = 0.4f;
  /// shorter than both of these,
  float max_punctuation_height = 0.45f, max_punctuation_height_pixels = 5;
  /// and protrudes by less than this.
  float max_punctuation_overhang = 0.3f;

  /// A bridge consists of touching characters of two lines. It is at least this many pixels high,
  int min_bridge_height_pixels = 10;
  /// has a height in this range,
  float min_bridge_height = 1.7f, max_bridge_height = 3.6f;
  /// and is closer than this to two groups
  float max_bridge_gap = 1.5f;
  /// that each have at least this many strokes.
  int min_bridged_stroke_count = 5;

  /// A group contributes to the page's slope if it has at least this many components,
  int min_fitted_component_count = 4;
  /// is wider than this,
  float min_fitted_width = 3;
  /// and is at least this many pixels high.
  float min_fitted_height_pixels = 4;
  /// A group with fewer components or a smaller width than these takes the page's slope.
  int min_own_slope_component_count = 16;
  float min_own_slope_width = 10;

  /// Fractions of a group's components that protrude above its top and below its bottom.
  float top_quantile = 0.12f, bottom_quantile = 0.4f;

  SkewParams skew{};
};

struct Grouping {
  std::vector<ComponentGroup> groups;
  float slope = 0;  ///< dy/dx of the page.
};

/// `components` are sorted by `box.left` and lie within `height` rows. Each joins one group and
/// groups never merge, so characters that touch across two lines cannot connect the lines.
Grouping group_components(std::span<const EdgeComponent> components, int height,
                          const GroupingParams& params);

}  // namespace ocrfast::detect
