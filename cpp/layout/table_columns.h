// Finds the columns of a table, and assigns its text to them.
#pragma once

#include <span>
#include <vector>

#include "layout/page_words.h"
#include "layout/phrases.h"

namespace ocrfast::layout {

/// Distances are in text heights unless a field gives another unit.
struct TableColumnParams {
  /// A gap within a phrase may be a gutter if it lies between numbers, or exceeds this many spaces.
  float min_tight_gutter_space_count = 1.35f;
  /// A gutter must be a wide gap in at least this fraction of the rows that it divides.
  float min_wide_gap_fraction = 0.2f;
  /// The columns on both sides of a gutter have more than this multiple of the rows that cross it.
  float min_peak_ratio = 2;
  /// Two adjacent columns that share no row are one column, unless each has this many entries.
  int min_exclusive_entry_count = 3;
  /// Between vertical rules, a gutter must divide this fraction of the rows, and at least
  /// `min_exclusive_entry_count`.
  float min_unruled_row_fraction = 0.5f;
  /// Vertical rules within this distance separate the same two columns.
  float rule_tolerance = 0.8f;
  /// Text reaches into a column if it overlaps it by more than this.
  float min_overlap = 0.3f;
};

struct Gutter {
  Interval x_range;
  bool is_rule;
};

/// The text of one cell on one line.
struct CellLine : Phrase {
  int first_column, last_column;
  bool is_numeric;

  bool shares_column(const CellLine& other) const {
    return first_column <= other.last_column && other.first_column <= last_column;
  }
};

struct TableLine {
  std::vector<CellLine> entries;  ///< From the left, in different columns.
  Interval y_range;
};

/// A table whose lines are not yet grouped into rows.
struct TableLines {
  std::vector<Gutter> gutters;    ///< Between adjacent columns.
  std::vector<Interval> columns;  ///< The extent of the text that lies in only that column.
  std::vector<TableLine> lines;
  float text_height, space_width;
};

/// `rows`, which must not be empty, are part of `zone`.
TableLines assign_columns(const PageWords& page, const PhraseRows& zone,
                          std::span<const PhraseRow> rows, const TableColumnParams& params);

}  // namespace ocrfast::layout
