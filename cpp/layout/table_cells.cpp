#include "layout/table_cells.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>

#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

class CellBuilder {
 public:
  CellBuilder(const TableLines& lines, const TableRows& rows, const LayoutRules& rules,
              const TableRowParams& params)
      : lines_(lines),
        rows_(rows),
        rules_(rules),
        params_(params),
        row_count_(rows.row_indices.back() + 1),
        column_count_(static_cast<int>(lines.columns.size())),
        header_row_count_(rows.header_line_count ? rows.row_indices[rows.header_line_count] : 0),
        slots_(static_cast<size_t>(row_count_) * column_count_, kEmpty) {
    for (size_t i = 0; i < lines.lines.size(); ++i)
      if (i == 0 || rows.row_indices[i] != rows.row_indices[i - 1]) first_lines_.push_back(i);
  }

  Table build() && {
    for (size_t i = 0; i < lines_.lines.size(); ++i)
      for (const CellLine& entry : lines_.lines[i].entries) add_entry(entry, rows_.row_indices[i]);
    for (size_t i = 0; i < cells_.size(); ++i) widen_cell(static_cast<int>(i));
    for (size_t i = 0; i < cells_.size(); ++i) heighten_cell(static_cast<int>(i));
    return remove_empty_rows_and_columns();
  }

 private:
  static constexpr int kEmpty = -1;

  int& get_slot(int row, int column) { return slots_[size_t{1} * row * column_count_ + column]; }

  /// Whether a cell of `column` can continue from the previous row into `row`.
  bool is_open_above(int row, int column) const {
    if (row <= 0 || row >= row_count_) return false;
    const std::vector<bool>& has_rule = rows_.has_rule_above[first_lines_[row]];
    const bool is_ruled = rows_.is_ruled && std::ranges::any_of(lines_.gutters, &Gutter::is_rule) &&
                          std::ranges::count(has_rule, true) > 0;
    return !has_rule[column] && (row < header_row_count_ || is_ruled);
  }

  /// Assigns the slots to the cell, unless one of them belongs to another.
  bool claim_slots(int index, int first_row, int end_row, int first_column, int end_column) {
    for (const bool writes : {false, true}) {
      for (int row = first_row; row < end_row; ++row) {
        for (int column = first_column; column < end_column; ++column) {
          int& slot = get_slot(row, column);
          if (slot != kEmpty && slot != index) return false;
          if (writes) slot = index;
        }
      }
    }
    TableCell& cell = cells_[index];
    cell.row = first_row, cell.row_span = end_row - first_row;
    cell.column = first_column, cell.column_span = end_column - first_column;
    return true;
  }

  bool claim_columns(int index, int first, int end) {
    const TableCell& cell = cells_[index];
    return claim_slots(index, cell.row, cell.row + cell.row_span, std::min(first, cell.column),
                       std::max(end, cell.column + cell.column_span));
  }

  bool claim_rows(int index, int first, int end) {
    const TableCell& cell = cells_[index];
    return claim_slots(index, first, end, cell.column, cell.column + cell.column_span);
  }

  /// Returns the cell of an earlier row that `entry` continues, or kEmpty.
  int continue_spanning_cell(const CellLine& entry, int row) {
    int above = row;
    while (is_open_above(above, entry.first_column) &&
           get_slot(above, entry.first_column) == kEmpty)
      --above;
    const int index = get_slot(above, entry.first_column);
    if (index == kEmpty) return kEmpty;
    const CellLine& last = *last_entries_[index];
    const bool continues =
        last.first_column == entry.first_column && last.last_column == entry.last_column &&
        !(last.is_numeric && entry.is_numeric) &&
        entry.box.top - last.box.baseline < params_.max_wrap_gap * lines_.text_height;
    return continues && claim_rows(index, cells_[index].row, row + 1) ? index : kEmpty;
  }

  void add_entry(const CellLine& entry, int row) {
    int index = kEmpty;
    for (int column = entry.first_column; column <= entry.last_column && index == kEmpty; ++column)
      index = get_slot(row, column);
    if (index == kEmpty) index = continue_spanning_cell(entry, row);
    if (index == kEmpty) {
      index = static_cast<int>(cells_.size());
      cells_.push_back({{}, {}, row, entry.first_column});
      last_entries_.push_back(nullptr);
    }
    claim_columns(index, entry.first_column, entry.last_column + 1);
    TableCell& cell = cells_[index];
    ends_with_hyphen(cell.text) ? void(cell.text += entry.text)
                                : append_text(cell.text, entry.text);
    append_indices(cell.word_indices, entry.word_indices);
    last_entries_[index] = &entry;
  }

  /// Whether the gutter is a rule in most of the table, but not at `y`.
  bool is_rule_interrupted(int gutter_index, float y) const {
    if (gutter_index < 0 || gutter_index + 1 >= column_count_) return false;
    const Gutter& gutter = lines_.gutters[gutter_index];
    if (!gutter.is_rule) return false;
    const Interval height{lines_.lines.front().y_range.start, lines_.lines.back().y_range.end};
    const float x = gutter.x_range.start, tolerance = lines_.text_height;
    float length = 0;
    for (const LayoutRule& rule : select_rules(rules_.vertical, {x - tolerance, x + tolerance})) {
      if (rule.extent.contains(y)) return false;
      length += std::max(rule.extent.compute_overlap(height), 0.0f);
    }
    return length > height.length() / 2;
  }

  /// A header is centered over the columns that it groups, or has a rule below that covers them.
  void widen_header(int index) {
    const TableCell& cell = cells_[index];
    const LayoutBox& box = last_entries_[index]->box;
    const int below = cell.row + cell.row_span;
    const Interval gap{box.baseline, lines_.lines[first_lines_[below]].y_range.center()};
    for (const LayoutRule& rule : select_rules(rules_.horizontal, gap)) {
      if (!rule.extent.contains(box.center_x())) continue;
      const auto find_column = [&](float x) {
        return static_cast<int>(std::ranges::lower_bound(lines_.columns, x, {}, &Interval::center) -
                                lines_.columns.begin());
      };
      const int first = find_column(rule.extent.start);
      if (first > 0 && claim_columns(index, first, find_column(rule.extent.end))) return;
    }
    const int own_first = cell.column, own_end = cell.column + cell.column_span;
    int min_first = own_first, max_end = own_end;
    while (min_first > 1 && get_slot(cell.row, min_first - 1) == kEmpty) --min_first;
    while (max_end < column_count_ && get_slot(cell.row, max_end) == kEmpty) ++max_end;
    // Of two ranges that fit about equally well, the wider one comes first.
    int best_first = own_first, best_end = own_end;
    float max_distance = params_.centering_tolerance * lines_.text_height;
    for (int first = min_first; first <= own_first; ++first) {
      for (int end = max_end; end >= own_end; --end) {
        const float center = (lines_.columns[first].start + lines_.columns[end - 1].end) / 2;
        const float distance = std::abs(center - box.center_x());
        if (distance >= max_distance) continue;
        best_first = first, best_end = end, max_distance = distance - lines_.text_height;
      }
    }
    claim_columns(index, best_first, best_end);
  }

  void widen_cell(int index) {
    const TableCell& cell = cells_[index];
    const float y = last_entries_[index]->box.center_y();
    const auto get_end = [&] { return cell.column + cell.column_span; };
    while (is_rule_interrupted(cell.column - 1, y) && claim_columns(index, cell.column - 1, 0)) {
    }
    while (is_rule_interrupted(get_end() - 1, y) &&
           claim_columns(index, cell.column, get_end() + 1)) {
    }
    if (cell.column > 0 && !lines_.gutters[cell.column - 1].is_rule &&
        cell.row + cell.row_span < header_row_count_) {
      widen_header(index);
    }
  }

  void heighten_cell(int index) {
    const TableCell& cell = cells_[index];
    const auto get_end = [&] { return cell.row + cell.row_span; };
    while (is_open_above(cell.row, cell.column) && claim_rows(index, cell.row - 1, get_end())) {
    }
    while (is_open_above(get_end(), cell.column) && claim_rows(index, cell.row, get_end() + 1)) {
    }
  }

  /// Renumbers `start` and `span` of each cell so that every index is the start of some cell.
  int compact_axis(int count, int TableCell::* start, int TableCell::* span) {
    std::vector<int> new_indices(count + 1);
    for (const TableCell& cell : cells_) new_indices[cell.*start + 1] = 1;
    std::partial_sum(new_indices.begin(), new_indices.end(), new_indices.begin());
    for (TableCell& cell : cells_) {
      cell.*span = new_indices[cell.*start + cell.*span] - new_indices[cell.*start];
      cell.*start = new_indices[cell.*start];
    }
    return new_indices.back();
  }

  Table remove_empty_rows_and_columns() {
    const int row_count = compact_axis(row_count_, &TableCell::row, &TableCell::row_span);
    const int column_count =
        compact_axis(column_count_, &TableCell::column, &TableCell::column_span);
    std::ranges::sort(cells_, {},
                      [](const TableCell& cell) { return std::pair(cell.row, cell.column); });
    return {std::move(cells_), row_count, column_count};
  }

  const TableLines& lines_;
  const TableRows& rows_;
  const LayoutRules& rules_;
  const TableRowParams& params_;
  int row_count_, column_count_, header_row_count_;
  std::vector<int> slots_;           ///< The index of the cell in each slot, by row.
  std::vector<size_t> first_lines_;  ///< One per row.
  std::vector<TableCell> cells_;
  std::vector<const CellLine*> last_entries_;  ///< One per cell.
};

}  // namespace

Table build_table(const TableLines& lines, const TableRows& rows, const LayoutRules& rules,
                  const TableRowParams& params) {
  return CellBuilder(lines, rows, rules, params).build();
}

}  // namespace ocrfast::layout
