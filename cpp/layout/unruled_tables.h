// Locates tables by the whitespace between their columns.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "layout/channels.h"
#include "layout/phrases.h"
#include "layout/rules.h"

namespace ocrfast::layout {

/// Distances are in text heights unless a field gives another unit.
struct UnruledTableParams {
  /// A vertical gap ends a table if it exceeds both this and a multiple of the usual gap.
  float min_separating_gap = 3.2f, separating_gap_factor = 2.2f;
  /// A row is added to an end of the table if its gap is below either of these.
  float max_added_gap = 1.7f, added_gap_factor = 1.6f;
  /// Largest gap between the lines of a wrapped cell.
  float max_wrap_gap = 1.25f;
  /// Distance by which an added row may exceed the table or its column.
  float overhang = 2;
  /// A caption or note has at least this many words,
  int min_caption_word_count = 5;
  /// and is wider than the table's cells by this factor.
  float min_caption_width_factor = 1.4f;
  /// A rule is a border if it covers this fraction of the table's width.
  float min_border_fraction = 0.85f;
  /// Most lines that are added to each end, and that lie between a table and its outer border.
  int max_added_row_count = 20, max_border_distance = 8;
  /// The search ends after each row was examined this often on average, which keeps it linear.
  int max_visits_per_row = 12;

  ChannelParams channels{};
};

/// Calls `accept(rows)` for each range of rows that could be a table, the most promising first. The
/// rows of a range for which it returns true are not offered again.
void propose_unruled_tables(const PhraseRows& zone, const LayoutRules& rules,
                            const UnruledTableParams& params,
                            const std::function<bool(std::span<const PhraseRow>)>& accept);

/// Returns whether a horizontal rule within `y_range` covers `min_fraction` of `x_range`.
bool has_border(const LayoutRules& rules, Interval x_range, Interval y_range, float min_fraction);

}  // namespace ocrfast::layout
