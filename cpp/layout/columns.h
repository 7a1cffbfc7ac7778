// Distinguishes the gutters between columns of prose from those between the cells of a table, and
// from word gaps that happen to be aligned.
#pragma once

#include <span>
#include <vector>

#include "layout/layout_box.h"
#include "layout/line_grouping.h"

namespace ocrfast::layout {

/// Distances are in text heights unless a field gives another unit.
struct ColumnParams {
  /// A full line of prose has at least this many words, or one fewer if it is justified,
  int min_prose_word_count = 3;
  /// covers more than this fraction of its column's width,
  float min_prose_fill_fraction = 0.5f;
  /// and is wider than this.
  float min_prose_line_width = 9;
  /// A justified line ends within this distance of both edges of its column.
  float justification_tolerance = 0.6f;
  /// A column of prose has at least this many full lines,
  int min_prose_line_count = 2;
  /// which are at least this fraction of its lines.
  float min_prose_line_fraction = 0.5f;

  /// Quantile of a column's word gaps that is taken as the width of an unstretched space.
  float space_quantile = 0.15f;
  /// A gutter between columns of prose is wider than this many spaces, or than `wide_gutter_width`.
  float min_gutter_space_count = 1.5f, wide_gutter_width = 1.8f;
  /// A gutter within a paragraph must be wider than both of these if it has fewer lines than
  /// `max_river_line_count`. Otherwise it is a river.
  float min_river_space_count = 3.5f, min_river_width = 2;
  int max_river_line_count = 7;
  /// Spaces that are narrower than this are those of a proportional font, and never align over
  /// `min_certain_line_count` lines.
  float max_proportional_space_width = 0.8f;
  int min_certain_line_count = 10;

  /// Baseline distance within which boxes of adjacent columns share a table row.
  float row_tolerance = 0.45f;
  /// Baseline distance within which a box shares a row with any other box of a sparse table, or is
  /// centered beside two lines.
  float exact_row_tolerance = 0.17f;
  /// Largest baseline distance of those two lines.
  float max_wrapped_line_spacing = 2.4f;
  /// Fraction of a column's boxes that must share a row for the column to be part of a table.
  float min_aligned_fraction = 0.7f;
  /// The same for baselines within `exact_row_tolerance`, which rarely match by chance.
  float min_exactly_aligned_fraction = 0.45f;
  /// A column with fewer rows than this always counts as sharing its neighbor's rows.
  int min_unaligned_box_count = 3;
};

/// Boxes with the same vertical extent, and the gaps that run through all of them.
struct ColumnCandidate {
  BoxIndices indices;
  std::vector<Interval> intervals;  ///< The sorted, disjoint ranges of x that the boxes cover.
  float text_height;
  bool is_within_paragraph;  ///< A line crosses the gaps at normal spacing above or below.
};

/// Returns whether most `lines` have several words and fill the width of `interval`.
bool is_prose(std::span<const LayoutBox> boxes, const std::vector<BoxIndices>& lines,
              const Interval& interval, const ColumnParams& params);

/// Returns the columns that are read one after the other, from the left: fewer than two if no
/// gutter separates prose or unrelated rows.
std::vector<BoxIndices> split_columns(std::span<const LayoutBox> boxes,
                                      const ColumnCandidate& candidate, const ColumnParams& params,
                                      const LineGroupingParams& line_params);

}  // namespace ocrfast::layout
