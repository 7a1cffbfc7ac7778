// Finds the tables of a page, from the boxes of its words and its rules.
#pragma once

#include <vector>

#include "layout/page_words.h"
#include "layout/phrases.h"
#include "layout/ruled_tables.h"
#include "layout/table_cells.h"
#include "layout/table_columns.h"
#include "layout/table_rows.h"
#include "layout/unruled_tables.h"
#include "layout/zones.h"

namespace ocrfast::layout {

/// Distances are in text heights unless a field gives another unit.
struct TableParams {
  /// Number of rows with several cells that a table needs, with and without rules.
  int min_ruled_row_count = 2, min_unruled_row_count = 3;
  /// Fraction of the rows that must have several cells, and of the slots that must have text.
  float min_divided_row_fraction = 0.4f, min_fill_fraction = 0.2f;
  /// Distance within which the edges or centers of two entries of a column are aligned.
  float alignment_tolerance = 0.5f;
  /// Fraction of the entries of a table without a grid that must be aligned with a neighbor.
  float min_aligned_fraction = 0.65f;
  /// A gutter between words that is narrower than this needs a straight edge on one side.
  float min_ragged_gutter_width = 3;
  /// Two columns of only numbers that are further apart than this are the axes of a chart.
  float min_chart_width = 12;
  /// Labels beside text with at least this many words per line are those of notes or list items.
  int min_note_word_count = 4;
  /// A gap between words is part of a paragraph if a line of the same width crosses it within this
  /// distance above or below.
  float max_paragraph_line_gap = 1.5f;

  ZoneParams zones{.sections = {.keeps_ruled_rows = true}};
  PhraseParams phrases{};
  GridParams grids{};
  UnruledTableParams unruled{};
  TableColumnParams columns{};
  TableRowParams rows{};
};

/// Returns the tables in reading order. No word belongs to more than one.
std::vector<Table> find_tables(const PageWords& page, const TableParams& params = {});

}  // namespace ocrfast::layout
