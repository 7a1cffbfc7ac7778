// A text detector without weights: labels the edge map's components, groups them, and joins the
// groups into regions, at the pyramid level that suits the size of the text.
#pragma once

#include <cstdint>
#include <vector>

#include "detect/component_group.h"
#include "detect/detection.h"
#include "detect/edge_grouping.h"
#include "detect/edge_map.h"
#include "detect/group_joining.h"
#include "detect/table_rules.h"
#include "image/image.h"
#include "image/pyramid.h"

namespace ocrfast::detect {

/// Selects the pyramid level. Sizes are in pixels of the level.
struct ScaleParams {
  /// A larger image is first searched at a coarser level. This is slightly above 1920 x 1080.
  int64_t max_initial_pixel_count = 2'400'000;
  /// A level with a shorter side is not downscaled further.
  int min_downscaled_side = 48;

  /// The search moves to a finer level if this quantile of the text heights is below this height.
  float small_text_quantile = 0.25f, min_text_height = 6.5f;
  /// It moves to a coarser level if this quantile is above this height,
  float large_text_quantile = 0.1f, max_text_height = 44;
  /// or if this quantile, the smallest text, is above this height.
  float smallest_text_quantile = 0.01f, max_smallest_text_height = 22;
};

/// Decides when to detach characters from the rules that they touch. Lengths are in text heights
/// unless a field gives another unit.
struct RuleSeparationParams {
  /// Shorter groups are dotted rules. If they determined the text height, the stems of characters
  /// would be taken for rules.
  float min_text_height_pixels = 4.5f;
  /// Minimum length of a rule, and of a rule whose crossings are closed.
  float min_length = 1.6f, min_crossed_length = 2;
  /// Added to both lengths.
  int length_offset_pixels = 3;
  /// Minimum length of a rule on each side of a crossing.
  float min_arm_length = 0.75f;
  /// A long component contains a rule if its height exceeds this multiple of its width,
  int min_aspect_ratio = 9;
  /// or if it is wider than the text height and fills less than this fraction of its box.
  double max_fill_fraction = 0.6;
};

/// Converts segments to regions. Sizes are in text heights, or in pixels of the level if so named.
struct RegionParams {
  /// Margins around the text.
  float side_margin = 0.25f, top_margin = 0.5f, bottom_margin = 0.6f;
  /// Added to those margins.
  int side_margin_pixels = 2;
  float vertical_margin_pixels = 1;
  /// A region that rises by less than this over its width is horizontal.
  float min_rise_pixels = 0.6f;

  /// A segment is noise if it is shorter than this,
  float min_height = 0.4f;
  /// and shorter than one of these: the first for a word, otherwise the second.
  float min_word_height_pixels = 5, min_fragment_height_pixels = 8;
  /// Number of strokes that make a segment a word.
  int min_word_stroke_count = 4;

  /// Groups up to this height plus one pixel are reported in `Detection::small_components`.
  float max_small_component_height = 0.25f;
};

/// Recovers the few small words, such as a number under a large title, that a coarser level loses.
struct SmallTextParams {
  /// Range of their heights, in pixels.
  float min_height = 6.5f, max_height = 22;
  /// Number of strokes that make a group a word.
  int min_stroke_count = 3;
  /// More words than this are texture, since long small text prevents the move to a coarser level.
  int max_word_count = 40;
  /// Number of regions that are examined.
  int max_region_count = 80;
  /// A region must be wider than this, in its text heights.
  float min_width = 1.5f;
  /// A region is a duplicate if its center is within this distance of a large region's center line,
  /// in text heights of the large region.
  float duplicate_distance = 0.6f;
};

struct EdgeDetectorParams {
  ScaleParams scale{};
  EdgeMapParams edge_map{};
  /// The edge map is not deskewed if that would add more than this many times its height. A very
  /// wide image would become far larger, and its text cannot be that steep.
  float max_deskew_growth = 2;
  TableRuleParams table_rules{};
  RuleSeparationParams rule_separation{};
  GroupingParams grouping{};
  WordShapeParams word_shape{};
  JoiningParams joining{};
  RegionParams regions{};
  SmallTextParams small_text{};
};

Detection detect_from_edges(image::Pyramid& pyramid, const EdgeDetectorParams& params);

}  // namespace ocrfast::detect
