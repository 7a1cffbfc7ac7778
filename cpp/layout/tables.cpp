#include "layout/tables.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <optional>
#include <utility>

#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

/// How the entries of one column line up with the previous ones.
struct ColumnAlignment {
  int pair_count = 0, left_count = 0, center_count = 0, right_count = 0, any_count = 0;
  int entry_count = 0, numeric_count = 0, marker_count = 0, label_count = 0, word_count = 0;
};

std::vector<ColumnAlignment> measure_alignment(const TableLines& table, float tolerance) {
  std::vector<ColumnAlignment> columns(table.columns.size());
  std::vector<const LayoutBox*> previous(columns.size());
  for (const TableLine& line : table.lines) {
    for (const CellLine& entry : line.entries) {
      if (entry.first_column != entry.last_column) continue;
      ColumnAlignment& column = columns[entry.first_column];
      ++column.entry_count;
      column.numeric_count += entry.is_numeric;
      column.label_count += entry.text.find(U':') != Text::npos;
      column.word_count += entry.box.word_count;
      column.marker_count +=
          is_enumerator(entry.text) || (entry.text.size() == 1 && !is_digit(entry.text[0]));
      const LayoutBox* above = std::exchange(previous[entry.first_column], &entry.box);
      if (!above) continue;
      const bool is_left = std::abs(entry.box.left - above->left) < tolerance;
      const bool is_center = std::abs(entry.box.center_x() - above->center_x()) < tolerance;
      const bool is_right = std::abs(entry.box.right - above->right) < tolerance;
      ++column.pair_count;
      column.left_count += is_left, column.center_count += is_center,
          column.right_count += is_right;
      column.any_count += is_left || is_center || is_right || entry.is_numeric;
    }
  }
  return columns;
}

/// Whether whitespace alone justifies the columns: not so for lists, rivers and scattered labels.
bool has_table_alignment(const TableLines& table, const TableParams& params) {
  const std::vector<ColumnAlignment> columns =
      measure_alignment(table, params.alignment_tolerance * table.text_height);
  const auto is_most = [&](int count, int total) {
    return total > 0 &&
           static_cast<float>(count) >= params.min_aligned_fraction * static_cast<float>(total);
  };
  if (columns.size() == 2) {
    const ColumnAlignment &left = columns[0], &right = columns[1];
    const bool is_notes =
        left.numeric_count + left.label_count >= left.entry_count - left.marker_count &&
        right.word_count >= params.min_note_word_count * right.entry_count;
    const bool is_chart =
        left.numeric_count + right.numeric_count == left.entry_count + right.entry_count &&
        table.gutters[0].x_range.length() > params.min_chart_width * table.text_height;
    if (is_most(left.marker_count, left.entry_count) || is_notes || is_chart) return false;
  }
  int aligned_count = 0, pair_count = 0, straight_gutter_count = 0;
  for (size_t i = 0; i < columns.size(); ++i) {
    const ColumnAlignment& column = columns[i];
    aligned_count += column.any_count, pair_count += column.pair_count;
    if (i == 0) continue;
    straight_gutter_count +=
        table.gutters[i - 1].x_range.length() >
            params.min_ragged_gutter_width * table.text_height ||
        is_most(std::max({column.left_count, column.center_count, column.numeric_count}),
                column.pair_count) ||
        is_most(columns[i - 1].right_count, columns[i - 1].pair_count);
  }
  return is_most(aligned_count, pair_count) &&
         is_most(straight_gutter_count, static_cast<int>(table.gutters.size()));
}

/// Whether `rows` are words of justified prose, which continues directly above or below them.
bool is_part_of_paragraph(const PhraseRows& zone, std::span<const PhraseRow> rows,
                          const TableParams& params) {
  const auto is_flush_with = [&](const PhraseRow& row, const PhraseRow& other) {
    return std::abs(row.x_range.start - other.x_range.start) < zone.text_height &&
           std::abs(row.x_range.end - other.x_range.end) < zone.text_height;
  };
  const auto continues = [&](const PhraseRow& row, const PhraseRow& other) {
    return -row.y_range.compute_overlap(other.y_range) <
               params.max_paragraph_line_gap * zone.text_height &&
           is_flush_with(row, other);
  };
  ptrdiff_t word_count = 0, prose_word_count = 0;
  for (const PhraseRow& row : rows) {
    for (const Phrase& phrase : row.phrases)
      word_count += std::ssize(phrase.word_indices), prose_word_count += phrase.box.word_count;
  }
  const PhraseRow *first = rows.data(), *last = &rows.back();
  return 4 * prose_word_count > 3 * word_count &&
         ((first != zone.rows.data() && continues(*first, first[-1])) ||
          (last != &zone.rows.back() && continues(*last, last[1])));
}

/// Whether the columns are prose, which happens to be too short to have been split as such.
bool is_all_prose(const TableLines& table, const ColumnParams& params) {
  std::vector<LayoutBox> boxes;
  std::vector<std::vector<BoxIndices>> columns(table.columns.size());
  for (const TableLine& line : table.lines) {
    for (const CellLine& entry : line.entries) {
      columns[entry.first_column].push_back({static_cast<int>(boxes.size())});
      boxes.push_back(entry.box);
    }
  }
  for (size_t i = 0; i < columns.size(); ++i)
    if (!is_prose(boxes, columns[i], table.columns[i], params)) return false;
  return true;
}

bool has_table_shape(const Table& table, int min_row_count, const TableParams& params) {
  std::vector<int> cell_counts(table.row_count);
  for (const TableCell& cell : table.cells) ++cell_counts[cell.row];
  const auto divided_count =
      std::ranges::count_if(cell_counts, [](int count) { return count > 1; });
  const auto row_count = static_cast<float>(table.row_count);
  return divided_count >= min_row_count &&
         static_cast<float>(divided_count) >= params.min_divided_row_fraction * row_count &&
         static_cast<float>(table.cells.size()) >=
             params.min_fill_fraction * row_count * static_cast<float>(table.column_count);
}

std::optional<Table> recognize_table(const PageWords& page, const PhraseRows& zone,
                                     std::span<const PhraseRow> rows, bool has_grid,
                                     const TableParams& params) {
  if (rows.size() < 2) return std::nullopt;
  const TableLines lines = assign_columns(page, zone, rows, params.columns);
  if (lines.gutters.empty()) return std::nullopt;
  const TableRows table_rows = group_table_rows(lines, page.rules, params.rows);
  const bool has_rule = std::ranges::any_of(table_rows.has_rule_above, [](const auto& columns) {
    return std::ranges::all_of(columns, std::identity{});
  });
  if (!has_grid && !has_table_alignment(lines, params)) return std::nullopt;
  if (!has_grid && !has_rule &&
      (is_part_of_paragraph(zone, rows, params) ||
       is_all_prose(lines, params.zones.sections.columns))) {
    return std::nullopt;
  }
  Table table = build_table(lines, table_rows, page.rules, params.rows);
  const int min_row_count =
      has_grid || has_rule ? params.min_ruled_row_count : params.min_unruled_row_count;
  if (!has_table_shape(table, min_row_count, params)) return std::nullopt;
  return table;
}

/// Appends the tables of `grids`, and removes their words from `indices`.
void extract_ruled_tables(const PageWords& page, const std::vector<Grid>& grids,
                          BoxIndices& indices, const TableParams& params,
                          std::vector<Table>& tables) {
  for (const Grid& grid : grids) {
    const auto is_inside = [&](int i) { return grid.contains(page.boxes[i]); };
    BoxIndices inside;
    std::ranges::copy_if(indices, std::back_inserter(inside), is_inside);
    if (inside.empty()) continue;
    const PhraseRows zone = group_phrases(page, inside, params.phrases);
    if (std::optional<Table> table = recognize_table(page, zone, zone.rows, true, params)) {
      tables.push_back(std::move(*table));
      std::erase_if(indices, is_inside);
    }
  }
}

void append_unruled_tables(const PageWords& page, const BoxIndices& indices,
                           const TableParams& params, std::vector<Table>& tables) {
  if (indices.empty()) return;
  // Columns are found on phrases, which are far fewer than words.
  std::vector<LayoutBox> boxes;
  std::vector<BoxIndices> box_words;
  std::vector<bool> is_selected(page.boxes.size());
  for (int i : indices) is_selected[i] = true;
  for (const BoxIndices& line : page.lines) {
    int previous = -1;
    for (int i : line) {
      if (!is_selected[i]) continue;
      const LayoutBox& word = page.boxes[i];
      const float gap = previous < 0 ? 0 : word.left - page.boxes[previous].right;
      if (previous < 0 || gap > params.zones.sections.min_gutter_width * word.height()) {
        boxes.push_back(word), box_words.emplace_back();
      } else {
        LayoutBox& box = boxes.back();
        box.right = std::max(box.right, word.right), box.word_count += word.word_count;
        box.word_gap = std::max(box.word_gap > 0 ? std::min(box.word_gap, gap) : gap, 1.0f);
      }
      box_words.back().push_back(previous = i);
    }
  }
  BoxIndices box_indices(boxes.size());
  std::iota(box_indices.begin(), box_indices.end(), 0);
  for (const BoxIndices& zone_boxes : split_zones(boxes, box_indices, page.rules, params.zones)) {
    BoxIndices words;
    for (int i : zone_boxes) append_indices(words, box_words[i]);
    const PhraseRows zone = group_phrases(page, words, params.phrases);
    propose_unruled_tables(zone, page.rules, params.unruled, [&](std::span<const PhraseRow> rows) {
      std::optional<Table> table = recognize_table(page, zone, rows, false, params);
      if (table) tables.push_back(std::move(*table));
      return table.has_value();
    });
  }
}

}  // namespace

std::vector<Table> find_tables(const PageWords& page, const TableParams& params) {
  if (page.upright_indices.empty()) return {};
  // A menu or dialog is not part of the grid behind it, unlike the shading of a cell.
  BoxIndices indices = page.upright_indices;
  LayoutRules grid_rules = page.rules;
  std::vector<Panel> overlays;
  for (Panel& panel : extract_panels(page.boxes, indices, page.rules, params.zones.panels)) {
    if (!panel.is_overlay) {
      append_indices(indices, panel.indices);
      continue;
    }
    std::erase_if(grid_rules.vertical, [&](const LayoutRule& rule) {
      return rule.position == panel.x_range.start || rule.position == panel.x_range.end;
    });
    overlays.push_back(std::move(panel));
  }
  const std::vector<Grid> grids = find_grids(page, grid_rules, params.grids, params.phrases);
  std::vector<Table> tables;
  for (Panel& overlay : overlays) {
    std::vector<Grid> own_grids;
    std::ranges::copy_if(grids, std::back_inserter(own_grids), [&](const Grid& grid) {
      return overlay.x_range.contains(grid.x_range.center()) &&
             grid.x_range.length() <= overlay.x_range.length();
    });
    extract_ruled_tables(page, own_grids, overlay.indices, params, tables);
    append_unruled_tables(page, overlay.indices, params, tables);
  }
  extract_ruled_tables(page, grids, indices, params, tables);
  append_unruled_tables(page, indices, params, tables);
  std::ranges::sort(tables, {}, [](const Table& table) { return table.cells[0].word_indices[0]; });
  return tables;
}

}  // namespace ocrfast::layout
