// Joins component groups into segments: the parts of a line that are recognized in one pass.
#pragma once

#include <vector>

#include "detect/component_group.h"

namespace ocrfast::detect {

/// A gutter is a gap at which the lines above or below also start. Distances are in heights of the
/// segment.
struct GutterParams {
  /// Narrower gaps are never gutters.
  float min_width = 0.9f;
  /// Range of vertical distances at which other groups are examined.
  float min_distance = 0.8f, max_distance = 6;
  /// Shorter groups are ignored.
  float min_group_height = 0.5f;
  /// A group is aligned if it starts within this distance of the gap's right side.
  float alignment_tolerance = 0.4f;
  /// A group that starts further left and comes within this distance of that side ends the gutter.
  float min_clearance = 0.8f;
  /// Number of aligned groups that make a gutter.
  int min_aligned_group_count = 2;
};

/// Decides whether a small group beside a segment is its punctuation. Distances are in heights of
/// the segment.
struct PunctuationParams {
  /// Punctuation has a height in this range. Anything shorter is smaller than a period.
  float min_height = 0.07f, max_height = 0.55f;
  /// Anything wider is a dot leader or a rule.
  float max_width = 2.5f;
  /// Maximum distance of its bottom below the segment's.
  float max_descent = 0.35f;
  /// A dense group that exceeds both of these is a line of small text beside large text.
  int max_stroke_count = 5;
  float max_height_pixels = 5;
  /// Maximum gap to the segment, in general and if the top or bottom of the group lies more than
  /// `edge_inset` inside the segment's.
  float max_gap = 1.4f, max_edge_gap = 0.9f, edge_inset = 0.7f;

  /// A superscript or quotation mark has its top within this distance of the segment's,
  float superscript_top_tolerance = 0.3f;
  /// has its bottom more than this above the segment's,
  float min_superscript_rise = 0.35f;
  /// and is within these limits.
  float min_superscript_height = 0.25f, max_superscript_width = 6, max_superscript_gap = 1.1f;
};

/// Distances are in heights of the segment unless a field gives another unit.
struct JoiningParams {
  /// Height in pixels that a group needs to start a segment.
  float min_seed_height_pixels = 4;
  /// Groups start segments in order of area per height. That is multiplied by `sparse_seed_weight`
  /// for a group with fewer strokes than this.
  int min_seed_stroke_count = 3;
  float sparse_seed_weight = 0.2f;
  /// A group is shaped like a rule if its height exceeds this multiple of its width plus this many
  /// pixels.
  float min_rule_aspect_ratio = 7, rule_height_offset_pixels = 4;
  /// A rule that is taller than this ends a segment.
  float min_separator_height = 1.3f;

  /// Widest gap within a segment.
  float max_gap = 2.2f;
  /// Distance above and below a segment within which groups are candidates or are absorbed.
  float vertical_margin = 0.5f;
  /// How far the next group may protrude above the segment, below it, and in total.
  float max_ascent = 0.65f, max_descent = 0.5f, max_protrusion = 0.9f;
  /// How far its top may lie below the segment's top, and its bottom above the segment's bottom.
  float max_top_inset = 1.25f, max_bottom_inset = 1.1f;
  /// Either its top or its bottom must be within this distance of the segment's.
  float alignment_tolerance = 0.4f;

  /// A joined group updates the segment's shape if it is taller than this
  float min_fitted_height = 0.55f;
  /// and has at least this many strokes.
  int min_fitted_stroke_count = 2;
  /// Weight of the page's slope in that fit, as a variance of x in squared heights.
  double page_slope_weight = 16;

  /// A group is a line of its own if it is shorter than this,
  float max_separate_line_height = 0.5f;
  /// but taller than this fraction of the page's text height,
  float legible_height_fraction = 0.6f;
  /// with that threshold clamped to this range. The maximum applies to a page without words.
  float min_legible_height_pixels = 4.5f, max_legible_height_pixels = 12;
  /// A single stroke with a smaller width-to-height ratio is never a line of its own.
  float max_single_edge_aspect_ratio = 0.45f;

  /// A segment that is not dense is kept if it has at least this many strokes
  int min_word_stroke_count = 4;
  /// and more than this many edge pixels per row.
  float min_word_area_per_row = 8;

  PunctuationParams punctuation{};
  GutterParams gutter{};
};

/// Attaches punctuation to groups and joins them across word gaps, but not across gutters. Drops
/// what is too small or too sparse to be text, and returns the most text-like segments first.
///
/// `groups` lie in an image of `width` by `height` pixels whose lines have `page_slope`.
std::vector<ComponentGroup> join_groups(std::vector<ComponentGroup> groups, float page_slope,
                                        int width, int height, const JoiningParams& params,
                                        const WordShapeParams& word_params);

}  // namespace ocrfast::detect
