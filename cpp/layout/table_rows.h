// Decides which lines of a table start a row, and which continue wrapped cells.
#pragma once

#include <vector>

#include "layout/rules.h"
#include "layout/table_columns.h"

namespace ocrfast::layout {

/// Distances are in text heights unless a field gives another unit.
struct TableRowParams {
  /// A rule within this distance below a baseline is an underline
  float max_underline_distance = 0.5f;
  /// if it exceeds its text by at most this.
  float max_underline_overhang = 0.7f;
  /// Lines with a smaller gap are staggered parts of one row.
  float max_staggered_gap = 0.2f;
  /// Largest gap between the lines of a wrapped cell.
  float max_wrap_gap = 1.7f;
  /// Two gaps that differ by less than this are equal.
  float gap_tolerance = 0.24f;
  /// A line was wrapped if it and the next word would fill this fraction of the column.
  float min_wrapped_fill_fraction = 0.85f;
  /// A column is numeric if this fraction of its entries is.
  float min_numeric_fraction = 0.6f;
  /// Distance within which the edges or centers of the lines of one cell are aligned.
  float alignment_tolerance = 0.5f;
  /// Distance within which a header is centered over the columns that it groups.
  float centering_tolerance = 2.5f;
  /// Most lines of a header.
  int max_header_line_count = 20;
  /// Rules separate all rows if at most this fraction of the lines lie between two rules that
  /// clearly enclose several rows.
  float max_unruled_line_fraction = 0.35f;
};

struct TableRows {
  std::vector<int> row_indices;  ///< One per line. Starts at 0.
  /// For each line and column, whether a rule lies between it and the previous line.
  std::vector<std::vector<bool>> has_rule_above;
  int header_line_count;
  bool is_ruled;  ///< Rules separate all rows, so a cell continues where its column has none.
};

TableRows group_table_rows(const TableLines& table, const LayoutRules& rules,
                           const TableRowParams& params);

}  // namespace ocrfast::layout
