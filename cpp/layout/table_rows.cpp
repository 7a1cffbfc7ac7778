#include "layout/table_rows.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <utility>

#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

/// What the entries of a line say about continuing those above them. Each counts columns.
struct WrapEvidence {
  int shared = 0;           ///< Both lines have an entry.
  int stacked_numbers = 0;  ///< Both are numbers.
  int unfilled = 0;         ///< The next word would fit on the upper line.
  int continued = 0;        ///< The text reads on.
};

class RowGrouper {
 public:
  RowGrouper(const TableLines& table, const LayoutRules& rules, const TableRowParams& params)
      : table_(table),
        lines_(table.lines),
        params_(params),
        line_count_(static_cast<int>(table.lines.size())),
        column_count_(static_cast<int>(table.columns.size())) {
    find_rules(rules);
    find_numeric_columns();
    rows_.header_line_count = count_header_lines();
    estimate_row_gap();
  }

  TableRows group_rows() && {
    const std::vector<bool> is_single_row = classify_bands();
    std::vector<const CellLine*> open(column_count_);
    std::vector<bool> is_closed(column_count_);  // A rule has ended the cell of the column.
    for (int i = 0, row_index = 0; i < line_count_; ++i) {
      for (int column = 0; column < column_count_; ++column)
        if (rows_.has_rule_above[i][column]) is_closed[column] = true;
      const bool is_below_rule = 2 * count_rules(i) >= column_count_ ||
                                 (count_rules(i) > 0 && i < rows_.header_line_count) ||
                                 std::ranges::any_of(lines_[i].entries, [&](const CellLine& entry) {
                                   return is_closed[entry.first_column];
                                 });
      if (i > 0 &&
          (is_below_rule || i == rows_.header_line_count ||
           (i < rows_.header_line_count ? starts_header_row(i, open)
                                        : !is_single_row[i] && starts_body_row(i, open)))) {
        ++row_index;
        rows_.has_rule_above[i] = is_closed;
        std::ranges::fill(open, nullptr);
        is_closed.assign(column_count_, false);
      }
      record_entries(i, open);
      rows_.row_indices.push_back(row_index);
    }
    return std::move(rows_);
  }

 private:
  /// The last entry of each column within the current row, or null.
  using OpenEntries = std::vector<const CellLine*>;

  float get_gap(int i) const {
    return (lines_[i].y_range.start - lines_[i - 1].y_range.end) / table_.text_height;
  }

  ptrdiff_t count_rules(int i) const { return std::ranges::count(rows_.has_rule_above[i], true); }

  bool has_grid() const { return std::ranges::any_of(table_.gutters, &Gutter::is_rule); }

  void record_entries(int i, OpenEntries& open) const {
    for (const CellLine& entry : lines_[i].entries)
      std::fill(open.begin() + entry.first_column, open.begin() + entry.last_column + 1, &entry);
  }

  bool is_underline(const LayoutRule& rule, const TableLine& line) const {
    const float overhang = params_.max_underline_overhang * table_.text_height;
    return rule.position - line.y_range.end < params_.max_underline_distance * table_.text_height &&
           std::ranges::any_of(
               line.entries,
               [&](const CellLine& entry) {
                 return rule.extent.start > entry.box.left - overhang &&
                        rule.extent.end < entry.box.right + overhang;
               });
  }

  void find_rules(const LayoutRules& rules) {
    rows_.has_rule_above.assign(line_count_, std::vector<bool>(column_count_));
    for (int i = 1; i < line_count_; ++i) {
      const Interval between{lines_[i - 1].y_range.center(), lines_[i].y_range.center()};
      for (const LayoutRule& rule : select_rules(rules.horizontal, between)) {
        if (is_underline(rule, lines_[i - 1])) continue;
        for (int column = 0; column < column_count_; ++column) {
          const Interval& x_range = table_.columns[column];
          if (rule.extent.compute_overlap(x_range) >= x_range.length() * 2 / 3)
            rows_.has_rule_above[i][column] = true;
        }
      }
    }
  }

  void find_numeric_columns() {
    std::vector<float> excess(column_count_);
    for (const TableLine& line : lines_) {
      for (const CellLine& entry : line.entries)
        excess[entry.first_column] +=
            static_cast<float>(entry.is_numeric) - params_.min_numeric_fraction;
    }
    for (float each : excess) is_numeric_column_.push_back(each > 0);
  }

  /// Whether the line has a number in a numeric column.
  bool has_value(int i) const {
    return std::ranges::any_of(lines_[i].entries, [&](const CellLine& entry) {
      return entry.is_numeric && is_numeric_column_[entry.first_column];
    });
  }

  bool has_only_first_column(int i) const {
    return lines_[i].entries.size() == 1 && lines_[i].entries[0].first_column == 0;
  }

  int count_header_lines() const {
    const int max_count = std::min(params_.max_header_line_count, line_count_ - 1);
    int first_value = -1, value_count = 0;
    bool has_columns = false;
    for (int i = 0; i <= max_count && value_count <= 2; ++i) {
      const bool has_border =
          rows_.has_rule_above[i][0] && count_rules(i) >= column_count_ - (column_count_ > 3);
      if (has_columns && has_border && (2 * i <= line_count_ || first_value < 0)) return i;
      has_columns |= lines_[i].entries.size() > 1;
      if (has_value(i) && value_count++ == 0) first_value = i;
    }
    // Without a rule, the header ends at the widest gap before the first value.
    int count = 0;
    for (int i = 1; i <= first_value; ++i) {
      const bool is_wider = count == 0 || get_gap(i) > get_gap(count) + params_.gap_tolerance;
      const bool is_equal = !is_wider && get_gap(i) > get_gap(count) - params_.gap_tolerance;
      if (is_wider || (is_equal && !has_only_first_column(i - 1))) count = i;
    }
    return count;
  }

  /// Between two lines with values, the widest gap is the one between their rows.
  void estimate_row_gap() {
    std::vector<float> row_gaps, gaps;
    float widest = 0;
    bool has_seen_value = false;
    for (int i = rows_.header_line_count; i < line_count_; ++i) {
      if (i > rows_.header_line_count)
        gaps.push_back(get_gap(i)), widest = std::max(widest, get_gap(i));
      if (!has_value(i)) continue;
      if (std::exchange(has_seen_value, true)) row_gaps.push_back(widest);
      widest = 0;
    }
    row_gap_ = !row_gaps.empty() ? compute_quantile(row_gaps, 0.3f)
               : !gaps.empty()   ? compute_quantile(gaps, 0.75f)
                                 : 0;
  }

  bool has_room_for_next_word(const CellLine& upper, const CellLine& lower) const {
    const size_t length = is_unspaced(lower.text[0])
                              ? 1
                              : std::min(lower.text.find_first_of(U" -"), lower.text.size());
    const float word_width =
        lower.box.width() * static_cast<float>(length) / static_cast<float>(lower.text.size());
    const float column_width =
        table_.columns[upper.last_column].end - table_.columns[upper.first_column].start;
    return upper.box.width() + table_.space_width + word_width <
           params_.min_wrapped_fill_fraction * column_width;
  }

  WrapEvidence collect_evidence(int i, const OpenEntries& open) const {
    WrapEvidence evidence;
    for (const CellLine& lower : lines_[i].entries) {
      const auto found = std::find_if(open.begin() + lower.first_column,
                                      open.begin() + lower.last_column + 1, std::identity{});
      if (found == open.begin() + lower.last_column + 1) continue;
      const CellLine& upper = **found;
      const bool is_unfilled = has_room_for_next_word(upper, lower);
      const bool is_note = lower.text[0] == U'(' && upper.text[0] != U'(';
      const bool is_open_ended =
          upper.text.size() > 1 && TextView(U"-–,&/").find(upper.text.back()) != TextView::npos;
      const bool is_indented = lower.first_column == 0 &&
                               lower.box.left > upper.box.left + table_.text_height / 2 &&
                               lines_[i].entries.size() == 1;
      ++evidence.shared;
      evidence.stacked_numbers += upper.is_numeric && lower.is_numeric && !is_note &&
                                  !is_open_ended && is_numeric_column_[lower.first_column];
      evidence.unfilled += is_unfilled;
      evidence.continued +=
          is_open_ended || is_note ||
          (!is_unfilled && (is_lower(lower.text[0]) || is_indented || is_unspaced(lower.text[0])));
    }
    return evidence;
  }

  /// Returns for each line whether the rules around it enclose only one row.
  std::vector<bool> classify_bands() {
    std::vector<bool> is_single_row(line_count_);
    int band_count = 0, unruled_line_count = 0;
    for (int first = rows_.header_line_count, end = first; first < line_count_; first = end) {
      OpenEntries open(column_count_);
      int stacked_number_count = 0;
      bool has_rows = false;
      for (; end < line_count_ && (end == first || count_rules(end) == 0); ++end) {
        const WrapEvidence evidence = collect_evidence(end, open);
        stacked_number_count += evidence.stacked_numbers;
        has_rows |= evidence.stacked_numbers > 0 ||
                    (evidence.shared > 1 && ((evidence.unfilled > 0 && evidence.continued == 0) ||
                                             get_gap(end) > params_.max_wrap_gap));
        record_entries(end, open);
      }
      ++band_count;
      unruled_line_count += has_rows ? end - first : 0;
      std::fill(is_single_row.begin() + first, is_single_row.begin() + end,
                stacked_number_count < 2);
    }
    rows_.is_ruled = band_count >= (has_grid() ? 2 : 3) &&
                     static_cast<float>(unruled_line_count) <=
                         params_.max_unruled_line_fraction *
                             static_cast<float>(line_count_ - rows_.header_line_count);
    return rows_.is_ruled ? is_single_row : std::vector<bool>(line_count_);
  }

  bool starts_header_row(int i, const OpenEntries& open) const {
    const WrapEvidence evidence = collect_evidence(i, open);
    const bool is_under_group = std::ranges::any_of(lines_[i].entries, [&](const CellLine& entry) {
      const CellLine* upper = open[entry.first_column];
      if (!upper) return false;
      const float tolerance = params_.alignment_tolerance * table_.text_height;
      const bool is_aligned = std::abs(upper->box.left - entry.box.left) < tolerance ||
                              std::abs(upper->box.center_x() - entry.box.center_x()) < tolerance ||
                              std::abs(upper->box.right - entry.box.right) < tolerance;
      return upper->last_column - upper->first_column > entry.last_column - entry.first_column ||
             (!is_aligned && entry.first_column > 0 &&
              evidence.shared < std::ssize(lines_[i].entries));
    });
    return is_under_group ||
           (evidence.shared > 0 && !has_grid() && get_gap(i) > params_.max_wrap_gap);
  }

  /// Whether the line is the start of a label that ends beside the values on the next line.
  bool starts_bottom_aligned_row(int i, const WrapEvidence& evidence) const {
    if (i + 1 >= line_count_ || !has_only_first_column(i) || evidence.continued > 0) return false;
    const CellLine& next = lines_[i + 1].entries[0];
    return has_value(i - 1) && has_value(i + 1) && next.first_column == 0 &&
           is_lower(next.text[0]) && get_gap(i + 1) < get_gap(i) + params_.gap_tolerance;
  }

  bool starts_body_row(int i, const OpenEntries& open) const {
    const float gap = get_gap(i);
    const WrapEvidence evidence = collect_evidence(i, open);
    if (evidence.stacked_numbers > 0 || gap > params_.max_wrap_gap) return true;
    if (gap < params_.max_staggered_gap) return false;
    if (starts_bottom_aligned_row(i, evidence)) return true;
    if (gap < row_gap_ - params_.gap_tolerance) return false;
    if (gap > row_gap_ + params_.gap_tolerance || evidence.shared == 0) return true;
    // The spacing does not decide. A line that fills the same columns as its row is the next row.
    const auto entry_count = std::ssize(lines_[i].entries);
    const auto open_count = std::ranges::count_if(open, std::identity{});
    const bool is_complete = evidence.shared == entry_count && entry_count == open_count;
    if (is_complete && (entry_count > 1 || evidence.continued == 0)) {
      return evidence.continued < entry_count || evidence.unfilled > 0 ||
             has_single_word_cell(open);
    }
    if (evidence.shared < entry_count && open_count > 1) return true;
    if (lines_[i].entries[0].first_column > 0 && !has_value(i))
      return evidence.unfilled > evidence.continued;
    return evidence.continued == 0 || evidence.unfilled > evidence.continued ||
           (has_value(i) && open_count > 1 && lines_[i].entries[0].text[0] != U'(');
  }

  /// The case of a single word says nothing about wrapping.
  static bool has_single_word_cell(const OpenEntries& open) {
    return std::ranges::any_of(
        open, [](const CellLine* entry) { return entry && entry->box.word_count < 2; });
  }

  const TableLines& table_;
  const std::vector<TableLine>& lines_;
  const TableRowParams& params_;
  int line_count_, column_count_;
  TableRows rows_{};
  std::vector<bool> is_numeric_column_;
  float row_gap_ = 0;  ///< In text heights.
};

}  // namespace

TableRows group_table_rows(const TableLines& table, const LayoutRules& rules,
                           const TableRowParams& params) {
  return RowGrouper(table, rules, params).group_rows();
}

}  // namespace ocrfast::layout
