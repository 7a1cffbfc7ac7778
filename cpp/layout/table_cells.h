// Joins the lines of a table into cells, and finds the rows and columns that each cell spans.
#pragma once

#include <vector>

#include "core/unicode.h"
#include "layout/table_columns.h"
#include "layout/table_rows.h"

namespace ocrfast::layout {

struct TableCell {
  Text text;
  BoxIndices word_indices;  ///< Indices into the words of the page.
  int row, column;          ///< Of its top left slot.
  int row_span = 1, column_span = 1;
};

/// No row or column is empty, and no two cells share a slot.
struct Table {
  std::vector<TableCell> cells;  ///< Only those with text, by row and then by column.
  int row_count = 0, column_count = 0;
};

Table build_table(const TableLines& lines, const TableRows& rows, const LayoutRules& rules,
                  const TableRowParams& params);

}  // namespace ocrfast::layout
