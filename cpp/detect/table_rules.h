// Identifies the vertical rules of tables by their shape. Where cells are narrow, such rules would
// otherwise be taken for a line of large characters and determine the scale of the search.
#pragma once

#include <span>

#include "detect/edge_map.h"
#include "image/image.h"

namespace ocrfast::detect {

struct TableRuleParams {
  /// A rule is at least this many pixels high: the height of the shortest cell.
  int min_height = 11;
  /// Its width is at most `width_tolerance` pixels plus its height divided by `min_aspect_ratio`.
  int width_tolerance = 2, min_aspect_ratio = 5;

  /// A single component is a rule if it is at least this many pixels high,
  int min_long_rule_height = 64;
  /// at least this multiple of its width, which few character strokes are,
  int min_long_rule_aspect_ratio = 20;
  /// and has a contrast above this multiple of the difference between its two sides.
  int min_contrast_ratio = 4;

  /// Two components continue each other across a horizontal rule if their gap is at most one pixel
  /// plus the smaller height divided by this,
  int min_height_to_gap_ratio = 6;
  /// and their centers are at most this many pixels apart horizontally.
  float max_center_offset = 1;
};

/// The vertical shear of a deskewed edge map: row y of the image at column x is row
/// y - slope * x + y_offset of the map.
struct Shear {
  float slope = 0;
  int y_offset = 0;
};

/// Sets `is_rule` on each component that is a table rule. `components` were found in the edge map
/// of `image` after `shear`.
void flag_table_rules(std::span<EdgeComponent> components, const image::Image& image, Shear shear,
                      const TableRuleParams& params);

}  // namespace ocrfast::detect
