// Finds framed areas that have other text beside them: menus, dialogs and sidebars.
#pragma once

#include <span>
#include <vector>

#include "layout/layout_box.h"
#include "layout/rules.h"

namespace ocrfast::layout {

/// Distances are in text heights unless a field gives another unit.
struct PanelParams {
  /// Distance within which two rules must both end to form a corner, which may be rounded.
  float corner_tolerance = 1.2f;
  /// A smaller frame is a button or a field.
  float min_width = 6, min_height = 5;
  /// A panel contains at least this many lines.
  int min_line_count = 2;
  /// At least this many rules disappear behind an overlay.
  int min_hidden_rule_count = 4;
  /// Only this many frames are examined, which keeps the time linear.
  int max_frame_count = 64;
};

struct Panel {
  Interval x_range, y_range;
  bool is_overlay;  ///< The rules of something behind it end at its edges.
  BoxIndices indices{};
};

/// Moves the boxes of each panel out of `indices`. A box belongs to the smallest panel around it.
std::vector<Panel> extract_panels(std::span<const LayoutBox> boxes, BoxIndices& indices,
                                  const LayoutRules& rules, const PanelParams& params);

}  // namespace ocrfast::layout
