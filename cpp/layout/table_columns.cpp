#include "layout/table_columns.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <utility>

#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

/// A part of a phrase between the gaps that could be tight gutters.
struct Piece {
  std::span<const int> word_indices;
  Interval x_range;
  bool starts_phrase;
};

using PieceRow = std::vector<Piece>;

PieceRow split_pieces(const PageWords& page, const PhraseRow& row, float min_gap) {
  PieceRow pieces;
  for (const Phrase& phrase : row.phrases) {
    const std::span<const int> words = phrase.word_indices;
    for (size_t first = 0, end = 1; first < words.size(); ++end) {
      if (end < words.size()) {
        const TextView before = page.words[words[end - 1]]->text,
                       after = page.words[words[end]]->text;
        const bool is_sign = end == 1 && before.size() == 1 && !is_alphanumeric(before[0]);
        const float gap = page.boxes[words[end]].left - page.boxes[words[end - 1]].right;
        if (is_sign || (gap < min_gap && !(is_numeric(before) && is_numeric(after)))) continue;
      }
      const std::span<const int> part = words.subspan(first, end - first);
      pieces.push_back({part, compute_extent(page.boxes, part, get_x_range), first == 0});
      first = end;
    }
  }
  return pieces;
}

/// Returns the minima of the number of rows that cover each x.
std::vector<Gutter> find_valleys(const std::vector<PieceRow>& rows, float min_peak_ratio) {
  std::vector<std::pair<float, int>> events;
  for (const PieceRow& row : rows) {
    // A line that is alone may be a heading across the columns.
    if (std::ranges::count_if(row, &Piece::starts_phrase) < 2) continue;
    for (const Piece& piece : row) {
      events.emplace_back(piece.x_range.start, 1);
      events.emplace_back(std::max(piece.x_range.end, piece.x_range.start + 1), -1);
    }
  }
  std::ranges::sort(events);
  std::vector<Gutter> valleys;
  Interval valley_range{};
  int count = 0, peak = 0, valley = 0;
  for (size_t i = 0; i + 1 < events.size(); ++i) {
    count += events[i].second;
    const Interval range{events[i].first, events[i + 1].first};
    if (range.length() <= 0) continue;
    if (valley<peak&& static_cast<float>(std::min(count, peak))> min_peak_ratio *
        static_cast<float>(valley)) {
      valleys.push_back({valley_range, false});
      peak = valley = count;
    } else if (count > peak) {
      peak = valley = count;
    } else if (count < valley || (count == valley && range.length() > valley_range.length())) {
      valley = count, valley_range = range;
    }
  }
  return valleys;
}

std::vector<Gutter> find_rule_gutters(const LayoutRules& rules, std::span<const PhraseRow> rows,
                                      float tolerance) {
  Interval x_range = rows[0].x_range;
  for (const PhraseRow& row : rows) x_range.include(row.x_range);
  std::vector<Gutter> gutters;
  for (const LayoutRule& rule : select_rules(rules.vertical, x_range)) {
    const auto is_beside = [&](const PhraseRow& row) {
      return rule.extent.start < row.y_range.start && rule.extent.end > row.y_range.end;
    };
    // The side of an icon or of an unrecognized letter is beside only one line.
    if (std::ranges::count_if(rows, is_beside) < 2) continue;
    if (gutters.empty() || rule.position - gutters.back().x_range.end > tolerance)
      gutters.push_back({{rule.position, rule.position}, true});
  }
  return gutters;
}

/// How the rows use the two columns beside a gutter.
struct GutterSupport {
  int left_count = 0, right_count = 0, wide_gap_count = 0, tight_gap_count = 0;
};

GutterSupport count_support(const std::vector<PieceRow>& rows, float start, float x, float end) {
  GutterSupport support;
  for (const PieceRow& row : rows) {
    const auto next = std::ranges::lower_bound(
        row, x, {}, [](const Piece& piece) { return piece.x_range.center(); });
    const bool has_left = next != row.begin() && (next - 1)->x_range.center() > start;
    const bool has_right = next != row.end() && next->x_range.center() < end;
    support.left_count += has_left, support.right_count += has_right;
    if (has_left && has_right)
      ++(next->starts_phrase ? support.wide_gap_count : support.tight_gap_count);
  }
  return support;
}

/// Returns the rules, and the valleys that separate two columns.
std::vector<Gutter> select_gutters(const std::vector<PieceRow>& rows,
                                   std::vector<Gutter> candidates, bool is_ruled,
                                   const TableColumnParams& params) {
  std::ranges::stable_sort(candidates, {},
                           [](const Gutter& each) { return each.x_range.center(); });
  std::vector<Gutter> gutters;
  constexpr float kFar = 1e9f;
  for (size_t i = 0; i < candidates.size(); ++i) {
    const GutterSupport support =
        count_support(rows, gutters.empty() ? -kFar : gutters.back().x_range.center(),
                      candidates[i].x_range.center(),
                      i + 1 < candidates.size() ? candidates[i + 1].x_range.center() : kFar);
    const int divided_count = support.wide_gap_count + support.tight_gap_count;
    const int min_count = params.min_exclusive_entry_count;
    bool is_gutter = static_cast<float>(support.wide_gap_count) >=
                     params.min_wide_gap_fraction * static_cast<float>(divided_count);
    if (is_ruled) {
      const int row_count = support.left_count + support.right_count - divided_count;
      is_gutter &= support.wide_gap_count >= min_count &&
                   static_cast<float>(divided_count) >=
                       params.min_unruled_row_fraction * static_cast<float>(row_count);
    } else if (divided_count == 0) {
      is_gutter = std::min(support.left_count, support.right_count) >= min_count;
    }
    if (is_gutter || candidates[i].is_rule) gutters.push_back(candidates[i]);
  }
  return gutters;
}

std::pair<int, int> find_column_range(const std::vector<Gutter>& gutters, Interval x_range,
                                      float min_overlap) {
  const auto count_gutters = [&](float x, auto get_position) {
    return static_cast<int>(
        std::ranges::partition_point(
            gutters, [&](const Gutter& gutter) { return get_position(gutter.x_range) < x; }) -
        gutters.begin());
  };
  const int first = count_gutters(x_range.start + min_overlap, [](Interval x) { return x.start; });
  const int last = count_gutters(x_range.end - min_overlap, [](Interval x) { return x.end; });
  const int nearest = count_gutters(x_range.center(), [](Interval x) { return x.center(); });
  return first <= last ? std::pair(first, last) : std::pair(nearest, nearest);
}

std::vector<CellLine> assign_pieces(const PageWords& page, const PieceRow& pieces,
                                    const std::vector<Gutter>& gutters, float min_overlap) {
  std::vector<CellLine> entries;
  for (const Piece& piece : pieces) {
    const auto [first, last] = find_column_range(gutters, piece.x_range, min_overlap);
    // A phrase that is alone on its line is a heading, whatever its gaps.
    const bool is_heading = std::ranges::count_if(pieces, &Piece::starts_phrase) == 1 &&
                            page.boxes[piece.word_indices[0]].word_count > 0;
    if (!entries.empty() && piece.starts_phrase && first > entries.back().first_column)
      entries.back().last_column = std::min(entries.back().last_column, first - 1);
    if (entries.empty() || (first > entries.back().last_column && !is_heading))
      entries.push_back({{}, first, last, false});
    append_indices(entries.back().word_indices, piece.word_indices);
    entries.back().last_column = std::max(entries.back().last_column, last);
  }
  for (CellLine& entry : entries) {
    static_cast<Phrase&>(entry) = make_phrase(page, entry.word_indices);
    entry.is_numeric = is_numeric(entry.text);
  }
  return entries;
}

}  // namespace

TableLines assign_columns(const PageWords& page, const PhraseRows& zone,
                          std::span<const PhraseRow> rows, const TableColumnParams& params) {
  TableLines table{{}, {}, {}, zone.text_height, zone.space_width};
  std::vector<PieceRow> piece_rows;
  for (const PhraseRow& row : rows) {
    piece_rows.push_back(
        split_pieces(page, row, params.min_tight_gutter_space_count * zone.space_width));
  }
  const float tolerance = params.rule_tolerance * zone.text_height;
  const std::vector<Gutter> rule_gutters = find_rule_gutters(page.rules, rows, tolerance);
  std::vector<Gutter> candidates = find_valleys(piece_rows, params.min_peak_ratio);
  std::erase_if(candidates, [&](const Gutter& valley) {
    return std::ranges::any_of(rule_gutters, [&](const Gutter& rule) {
      return rule.x_range.compute_overlap(valley.x_range) > -tolerance;
    });
  });
  const bool is_ruled = !rule_gutters.empty() && 2 * rule_gutters.size() > candidates.size();
  candidates.insert(candidates.end(), rule_gutters.begin(), rule_gutters.end());
  table.gutters = select_gutters(piece_rows, std::move(candidates), is_ruled, params);

  std::vector<std::optional<Interval>> columns(table.gutters.size() + 1);
  for (size_t i = 0; i < rows.size(); ++i) {
    table.lines.push_back(
        {assign_pieces(page, piece_rows[i], table.gutters, params.min_overlap * zone.text_height),
         rows[i].y_range});
    for (const CellLine& entry : table.lines.back().entries) {
      if (entry.first_column != entry.last_column) continue;
      std::optional<Interval>& column = columns[entry.first_column];
      if (!column) column = get_x_range(entry.box);
      column->include(get_x_range(entry.box));
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    const float start = i > 0 ? table.gutters[i - 1].x_range.end : rows[0].x_range.start;
    const float end = i + 1 < columns.size() ? table.gutters[i].x_range.start : start;
    table.columns.push_back(columns[i].value_or(Interval{start, end}));
  }
  return table;
}

}  // namespace ocrfast::layout
