#include "layout/unruled_tables.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <utility>
#include <vector>

#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

/// The rows from `first` to `end` of a zone, which one channel divides.
struct RowRange {
  int first, end;
  float x;
  int divided_row_count = 0;
};

bool is_divided(const PhraseRow& row, float x) { return row.x_range.contains(x); }

float get_gap_above(std::span<const PhraseRow> rows, int index) {
  return rows[index].y_range.start - rows[index - 1].y_range.end;
}

float compute_median_gap(std::span<const PhraseRow> rows, const RowRange& range) {
  std::vector<float> gaps;
  for (int i = range.first + 1; i < range.end; ++i) gaps.push_back(get_gap_above(rows, i));
  return gaps.empty() ? 0 : compute_quantile(gaps, 0.6f);
}

/// Returns the parts of a channel between large vertical gaps, from divided row to divided row.
std::vector<RowRange> find_row_ranges(const PhraseRows& zone, const Channel& channel,
                                      const UnruledTableParams& params) {
  const auto find_row = [&](float y) {
    const auto get_center = [](const PhraseRow& row) { return row.y_range.center(); };
    return static_cast<int>(std::ranges::lower_bound(zone.rows, y, {}, get_center) -
                            zone.rows.begin());
  };
  const RowRange whole{find_row(channel.y_range.start), find_row(channel.y_range.end), channel.x};
  const float max_gap =
      std::max(params.min_separating_gap * zone.text_height,
               params.separating_gap_factor * compute_median_gap(zone.rows, whole));
  std::vector<RowRange> ranges;
  bool is_open = false;
  for (int i = whole.first; i < whole.end; ++i) {
    if (i > whole.first && get_gap_above(zone.rows, i) > max_gap) is_open = false;
    if (!is_divided(zone.rows[i], channel.x)) continue;
    if (!std::exchange(is_open, true)) ranges.push_back({i, i, channel.x});
    ranges.back().end = i + 1, ++ranges.back().divided_row_count;
  }
  return ranges;
}

/// Moves the ends of a range to those of its table.
class TableBounds {
 public:
  TableBounds(const PhraseRows& zone, const LayoutRules& rules, const std::vector<bool>& is_taken,
              RowRange range, const UnruledTableParams& params)
      : rows_(zone.rows),
        rules_(rules),
        is_taken_(is_taken),
        params_(params),
        text_height_(zone.text_height),
        range_(range) {
    measure_body();
    while (range_.end - range_.first > 1 && is_caption(rows_[range_.first])) trim_row(true);
    while (range_.end - range_.first > 1 && is_caption(rows_[range_.end - 1])) trim_row(false);
    measure_body();
    for (int i = 0; i < params.max_added_row_count && is_header_row(range_.first - 1); ++i)
      --range_.first;
    remove_title();
    for (int i = 0; i < params.max_added_row_count && is_wrapped_last_row(range_.end); ++i)
      ++range_.end;
  }

  RowRange get_range() const { return range_; }

 private:
  void trim_row(bool is_first) {
    do {
      is_first ? ++range_.first : --range_.end;
    } while (range_.end - range_.first > 1 &&
             !is_divided(rows_[is_first ? range_.first : range_.end - 1], range_.x));
  }

  /// Of a table with a border above and below its header, the lines above both are the title.
  void remove_title() {
    const int end = std::min(range_.first + params_.max_border_distance, range_.end - 1);
    std::vector<int> borders;
    for (int i = range_.first; i < end; ++i)
      if (has_border_above(i)) borders.push_back(i);
    constexpr int kMaxTitleLineCount = 2;
    const int count = borders.empty() ? 0 : borders[0] - range_.first;
    if (borders.size() == 2 && count <= kMaxTitleLineCount &&
        borders[1] - borders[0] <= kMaxTitleLineCount && rows_[borders[0]].phrases.size() > 1 &&
        !is_numeric(rows_[borders[0]].phrases.back().text) &&
        !has_border_above(std::min(2 * borders[1] - borders[0], range_.end - 1))) {
      range_.first = borders[0];
    }
  }

  void measure_body() {
    std::vector<float> widths, first_column_ends;
    x_range_ = rows_[range_.first].x_range;
    for (int i = range_.first; i < range_.end; ++i) {
      x_range_.include(rows_[i].x_range);
      float width = 0;
      for (const Phrase& phrase : rows_[i].phrases) width = std::max(width, phrase.box.width());
      widths.push_back(width);
      first_column_ends.push_back(rows_[i].phrases[0].box.right);
    }
    cell_width_ = compute_quantile(widths, 0.65f);
    first_column_end_ = compute_quantile(first_column_ends, 0.3f);
    usual_gap_ = compute_median_gap(rows_, range_);
  }

  bool is_caption(const PhraseRow& row) const {
    const Phrase& last = row.phrases.back();
    return row.phrases.size() <= 2 && last.box.word_count >= params_.min_caption_word_count &&
           last.box.width() >
               std::max(params_.min_caption_width_factor * cell_width_, x_range_.length() / 2);
  }

  /// Whether a border lies between the rows at `index - 1` and `index`, either of which may be
  /// beyond the zone.
  bool has_border_above(int index) const {
    const float reach = params_.min_separating_gap * text_height_;
    const bool has_above = index > 0, has_below = index < std::ssize(rows_);
    const float top = has_above ? rows_[index - 1].y_range.end : rows_[index].y_range.start - reach;
    const float bottom = has_below ? rows_[index].y_range.start : top + reach;
    return has_border(rules_, x_range_, {top, bottom}, params_.min_border_fraction);
  }

  bool can_add(int index) const {
    if (index < 0 || index >= std::ssize(rows_) || is_taken_[index]) return false;
    const float gap = get_gap_above(rows_, index < range_.first ? index + 1 : index);
    const Interval& x_range = rows_[index].x_range;
    const float overhang =
        params_.overhang * text_height_ * (rows_[index].phrases.size() > 1 ? 3 : 1);
    const float max_gap =
        std::max(params_.max_added_gap * text_height_, params_.added_gap_factor * usual_gap_);
    return gap < max_gap * (index < range_.first && has_border_above(index + 1) ? 2 : 1) &&
           x_range.start > x_range_.start - overhang && x_range.end < x_range_.end + overhang &&
           !is_caption(rows_[index]);
  }

  /// Whether the row at `index` and those beyond it, up to the next border, can be added.
  bool is_inside_border(int index) const {
    const int step = index < range_.first ? -1 : 1;
    for (int i = 0; i < params_.max_border_distance && can_add(index); ++i, index += step)
      if (has_border_above(index + (step > 0))) return true;
    return false;
  }

  bool is_header_row(int index) const {
    if (!can_add(index)) return false;
    const PhraseRow& row = rows_[index];
    if (row.phrases.size() > 2) return true;
    if (row.phrases.size() == 2) {
      // A caption such as "Table 2." and its title is outside the top border.
      return !has_border_above(index + 1) || is_inside_border(index) ||
             row.phrases[0].text.find_first_of(U".:") == Text::npos;
    }
    const bool is_in_first_column = row.x_range.start < first_column_end_;
    if (has_border_above(index + 1)) {
      // Above the top border is the title, unless the header has a border between its rows.
      return !is_in_first_column ? is_inside_border(index)
                                 : can_add(index - 1) && rows_[index - 1].phrases.size() > 1 &&
                                       row.x_range.end < range_.x;
    }
    if (is_inside_border(index)) return true;
    const bool is_wrapped = get_gap_above(rows_, index + 1) < params_.max_wrap_gap * text_height_;
    if (is_in_first_column) {
      return row.x_range.end < range_.x &&
             ((can_add(index - 1) && rows_[index - 1].phrases.size() > 1) ||
              (is_wrapped && is_lower(rows_[index + 1].phrases[0].text[0])));
    }
    const bool is_centered = std::abs(row.x_range.center() - x_range_.center()) < text_height_;
    return !is_centered ||
           (is_wrapped && row.x_range.length() <= std::max(cell_width_, x_range_.length() / 4));
  }

  bool is_wrapped_last_row(int index) const {
    if (!can_add(index) || has_border_above(index)) return false;
    const Phrase& phrase = rows_[index].phrases[0];
    if (get_x_range(phrase.box).contains(range_.x)) return false;
    if (is_inside_border(index)) return true;
    const float gap = get_gap_above(rows_, index);
    return gap < params_.max_wrap_gap * text_height_ &&
           phrase.box.width() < params_.min_caption_width_factor * cell_width_ &&
           (phrase.box.left > first_column_end_ || is_lower(phrase.text[0]) ||
            gap < usual_gap_ * params_.min_border_fraction);
  }

  std::span<const PhraseRow> rows_;
  const LayoutRules& rules_;
  const std::vector<bool>& is_taken_;
  const UnruledTableParams& params_;
  float text_height_;
  RowRange range_;
  Interval x_range_{};
  float cell_width_ = 0, first_column_end_ = 0, usual_gap_ = 0;
};

}  // namespace

bool has_border(const LayoutRules& rules, Interval x_range, Interval y_range, float min_fraction) {
  float covered_width = 0;
  for (const LayoutRule& rule : select_rules(rules.horizontal, y_range))
    covered_width = std::max(covered_width, rule.extent.compute_overlap(x_range));
  return covered_width >= min_fraction * x_range.length();
}

void propose_unruled_tables(const PhraseRows& zone, const LayoutRules& rules,
                            const UnruledTableParams& params,
                            const std::function<bool(std::span<const PhraseRow>)>& accept) {
  std::vector<LayoutBox> obstacles;
  for (const PhraseRow& row : zone.rows) {
    for (const Phrase& phrase : row.phrases)
      obstacles.push_back({phrase.box.left, row.y_range.start, phrase.box.right, row.y_range.end});
  }
  std::vector<RowRange> ranges;
  for (const Channel& channel :
       find_channels(std::move(obstacles), zone.text_height, params.channels))
    std::ranges::copy(find_row_ranges(zone, channel, params), std::back_inserter(ranges));
  std::ranges::stable_sort(ranges, std::greater{}, &RowRange::divided_row_count);

  std::vector<bool> is_taken(zone.rows.size());
  std::set<std::pair<int, int>> proposed;
  ptrdiff_t remaining_visits = params.max_visits_per_row * std::ssize(zone.rows);
  for (const RowRange& range : ranges) {
    if (range.divided_row_count < 2 || remaining_visits < 0) break;
    if (std::any_of(is_taken.begin() + range.first, is_taken.begin() + range.end,
                    std::identity{}) ||
        !proposed.emplace(range.first, range.end).second) {
      continue;
    }
    const RowRange table = TableBounds(zone, rules, is_taken, range, params).get_range();
    remaining_visits -= table.end - table.first;
    if (accept(std::span(zone.rows).subspan(table.first, table.end - table.first)))
      std::fill(is_taken.begin() + table.first, is_taken.begin() + table.end, true);
  }
}

}  // namespace ocrfast::layout
