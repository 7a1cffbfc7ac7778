// Channels are tried from the tallest, so a short river never competes with a real gutter.
#include "layout/sections.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>
#include <optional>
#include <utility>

namespace ocrfast::layout {
namespace {

/// The segment index of an obstacle that is a rule or a vertical gap.
constexpr int kNonTextObstacle = -2;

struct LocatedSection {
  Section section;
  Interval y_range;  ///< Contains the centers of its boxes.
};

class SectionFinder {
 public:
  SectionFinder(std::span<const LayoutBox> boxes, BoxIndices indices, const LayoutRules& rules,
                const SectionParams& params)
      : boxes_(boxes),
        indices_(std::move(indices)),
        rules_(rules),
        params_(params),
        text_height_(compute_text_height(boxes, indices_)) {
    std::ranges::stable_sort(indices_, {}, [&](int i) { return boxes_[i].center_y(); });
    collect_obstacles();
  }

  std::vector<Section> find_sections() {
    std::vector<LocatedSection> found;
    ptrdiff_t remaining_visits = params_.max_visits_per_box * std::ssize(indices_);
    for (const Channel& channel : find_channels(obstacles_, text_height_, params_.channels)) {
      const auto overlaps_found = [&](const Interval& y_range, float max_overlap) {
        return std::ranges::any_of(found, [&](const LocatedSection& other) {
          return other.y_range.compute_overlap(y_range) > max_overlap;
        });
      };
      if (overlaps_found(channel.y_range, to_pixels(params_.channels.min_height)) ||
          was_rejected(channel) || is_ruled_row(channel)) {
        continue;
      }
      if ((remaining_visits -= std::ssize(select_boxes(channel.y_range))) < 0) break;
      std::optional<LocatedSection> section = evaluate_channel(channel, {});
      if (!section) continue;
      if (auto extended = extend_past_insets(channel, section->section)) {
        // The margins of an inset are channels too, and may have been taller.
        std::erase_if(found, [&](const LocatedSection& other) {
          return extended->y_range.contains(other.y_range.center()) &&
                 other.y_range.length() < extended->y_range.length();
        });
        if (!overlaps_found(extended->y_range, 0)) section = std::move(extended);
      }
      if (!overlaps_found(section->y_range, 0)) found.push_back(std::move(*section));
    }
    return fill_remainders(std::move(found));
  }

 private:
  struct Rejection {
    Interval y_range;
    std::vector<Interval> intervals;
  };

  float to_pixels(float text_heights) const { return text_heights * text_height_; }

  std::span<const int> select_boxes(const Interval& y_range) const {
    const auto get_center = [&](int i) { return boxes_[i].center_y(); };
    const auto first = std::ranges::lower_bound(indices_, y_range.start, {}, get_center);
    return {first, std::ranges::lower_bound(first, indices_.end(), y_range.end, {}, get_center)};
  }

  std::span<const LayoutBox> select_obstacles(const Interval& y_range) const {
    const auto get_center = &LayoutBox::center_y;
    const auto first = std::ranges::lower_bound(obstacles_, y_range.start, {}, get_center);
    return {first, std::ranges::upper_bound(first, obstacles_.end(), y_range.end, {}, get_center)};
  }

  bool is_single_line(const Band& band) const {
    return band.y_range.length() <=
           params_.max_line_height * compute_text_height(boxes_, band.indices);
  }

  bool crosses(const LayoutBox& box, float x) const {
    const float clearance = to_pixels(params_.channels.clearance - params_.channels.resolution / 2);
    return box.left - clearance < x && x < box.right + clearance;
  }

  void collect_obstacles() {
    const Interval x_range = compute_extent(boxes_, indices_, get_x_range);
    const auto add_line = [&](Interval extent, float y) {
      extent = {std::max(extent.start, x_range.start), std::min(extent.end, x_range.end)};
      if (extent.length() > 0)
        obstacles_.push_back({extent.start, y, extent.end, y, 0, 0, 0, kNonTextObstacle});
    };
    for (int i : indices_) obstacles_.push_back(boxes_[i]);
    const std::vector<Band> bands = split_bands(boxes_, indices_);
    const float wide_gap =
        std::max(estimate_line_gap(bands, 0), to_pixels(params_.wide_gap_excess)) +
        to_pixels(params_.wide_gap_excess);
    for (size_t i = 0; i < bands.size(); ++i) {
      const Interval& y_range = bands[i].y_range;
      const float above = i > 0 ? y_range.start - bands[i - 1].y_range.end : wide_gap;
      const float below =
          i + 1 < bands.size() ? bands[i + 1].y_range.start - y_range.end : wide_gap;
      if (above > to_pixels(params_.max_vertical_gap)) add_line(x_range, y_range.start - above / 2);
      if (std::min(above, below) < wide_gap || !is_single_line(bands[i])) continue;
      // A word gap of a spanning heading may lie exactly above a gutter.
      const float max_gap = params_.max_heading_word_gap * y_range.length();
      for (const Interval& words : project_boxes(boxes_, bands[i].indices, max_gap))
        obstacles_.push_back({words.start, y_range.start, words.end, y_range.end});
    }
    const float overhang = to_pixels(params_.rule_overhang);
    const Interval y_range{bands.front().y_range.start, bands.back().y_range.end};
    for (const LayoutRule& rule : select_rules(rules_.horizontal, y_range))
      add_line({rule.extent.start + overhang, rule.extent.end - overhang}, rule.position);
    std::ranges::stable_sort(obstacles_, {}, &LayoutBox::center_y);
  }

  /// Whether the channel is part of a gap that was already found not to separate columns.
  bool was_rejected(const Channel& channel) const {
    return std::ranges::any_of(rejections_, [&](const Rejection& rejection) {
      return rejection.y_range.start <= channel.y_range.start &&
             channel.y_range.end <= rejection.y_range.end &&
             std::ranges::none_of(rejection.intervals,
                                  [&](const Interval& each) { return each.contains(channel.x); });
    });
  }

  bool is_ruled_row(const Channel& channel) const {
    const float max_height = to_pixels(params_.max_ruled_row_height);
    if (!params_.keeps_ruled_rows || channel.y_range.length() > max_height) return false;
    const auto count_rules_near = [&](float y, float distance) {
      return std::ranges::count_if(
          select_rules(rules_.horizontal, {y - distance, y + distance}),
          [&](const LayoutRule& rule) { return rule.extent.contains(channel.x); });
    };
    const float margin = to_pixels(params_.rule_overhang);
    const int ruled_end_count = (count_rules_near(channel.y_range.start, margin) > 0) +
                                (count_rules_near(channel.y_range.end, margin) > 0);
    // The first and last rows may have no outer border.
    return ruled_end_count == 2 ||
           (ruled_end_count == 1 && count_rules_near(channel.y_range.center(), max_height) > 2);
  }

  /// Returns the boxes on the left and on the right of `x`.
  std::pair<BoxIndices, BoxIndices> split_sides(std::span<const int> indices, float x) const {
    std::pair<BoxIndices, BoxIndices> sides;
    for (int i : indices) (boxes_[i].center_x() < x ? sides.first : sides.second).push_back(i);
    return sides;
  }

  /// Whether a single line at the top or bottom, `gap` pixels from `body`, is not part of its
  /// columns: a running header or footer, a title, or the start or end of spanning text.
  bool is_outside_columns(const Band& line, float gap, std::span<const int> body, float x,
                          float line_gap, bool is_at_top) const {
    const auto [left, right] = split_sides(line.indices, x);
    const auto [body_left, body_right] = split_sides(body, x);
    const auto starts_with = [&](const BoxIndices& heading, const BoxIndices& column) {
      return !heading.empty() && !column.empty() &&
             std::abs(compute_extent(boxes_, heading, get_x_range).start -
                      compute_extent(boxes_, column, get_x_range).start) <
                 to_pixels(params_.heading_tolerance);
    };
    if (is_at_top && starts_with(left, body_left) && starts_with(right, body_right)) return false;
    if (compute_text_height(boxes_, line.indices) > to_pixels(params_.min_title_height) &&
        is_at_top)
      return true;
    if (gap < line_gap + to_pixels(params_.wide_gap_excess)) return false;
    if (gap > std::max(to_pixels(params_.min_header_gap),
                       line_gap + to_pixels(params_.header_gap_excess))) {
      return true;
    }
    if (body_left.empty() || body_right.empty()) return false;
    const float tolerance = to_pixels(params_.alignment_tolerance);
    if (!is_at_top && (left.empty() || right.empty())) {
      // It does not continue its column if both columns end together.
      return std::abs(compute_extent(boxes_, body_left, get_y_range).end -
                      compute_extent(boxes_, body_right, get_y_range).end) < tolerance;
    }
    if (right.empty()) return true;
    const Interval words = compute_extent(boxes_, right, get_x_range);
    const Interval column = compute_extent(boxes_, body_right, get_x_range);
    return std::abs(words.start - column.start) > tolerance &&
           std::abs(words.center() - column.center()) > tolerance;
  }

  /// Returns the number of bands up to a wide gap directly below a short right column, or all.
  size_t count_bands_beside_note(std::span<const Band> bands, float x, float line_gap) const {
    size_t end = 0;
    BoxIndices right;
    for (size_t i = 0; i < bands.size(); ++i) {
      for (int index : bands[i].indices)
        if (boxes_[index].center_x() > x) right.push_back(index), end = i + 1;
    }
    if (std::ssize(split_bands(boxes_, right)) > params_.max_note_line_count) return bands.size();
    for (size_t i = std::max<size_t>(end, 1); i < std::min(end + 3, bands.size()); ++i) {
      if (bands[i].y_range.start - bands[i - 1].y_range.end >
          line_gap + to_pixels(params_.header_gap_excess))
        return i;
    }
    return bands.size();
  }

  /// Removes the lines that are outside the columns from both ends of `y_range`.
  void trim_section(BoxIndices& indices, Interval& y_range, float x, float line_gap) const {
    const std::vector<Band> all_bands = split_bands(boxes_, indices);
    std::span<const Band> bands = all_bands;
    if (const size_t count = count_bands_beside_note(bands, x, line_gap); count < bands.size()) {
      bands = bands.first(count), y_range.end = bands.back().y_range.end;
      indices.clear();
      for (const Band& band : bands) append_indices(indices, band.indices);
    }
    for (const bool is_at_top : {true, false}) {
      for (int i = 0; i < params_.max_trimmed_line_count && bands.size() > 1; ++i) {
        const Band& line = is_at_top ? bands.front() : bands.back();
        const std::span<const Band> rest = bands.subspan(is_at_top, bands.size() - 1);
        const Interval& next = (is_at_top ? rest.front() : rest.back()).y_range;
        if (!is_single_line(line)) break;
        BoxIndices body;
        for (const Band& band : rest) append_indices(body, band.indices);
        const float gap = -line.y_range.compute_overlap(next);
        if (!is_outside_columns(line, gap, body, x, line_gap, is_at_top)) break;
        (is_at_top ? y_range.start : y_range.end) = is_at_top ? next.start : next.end;
        bands = rest, indices = std::move(body);
      }
    }
  }

  /// Whether text crosses the channel at normal line spacing above or below `text_range`.
  bool is_within_paragraph(float x, const Interval& text_range, float line_gap) const {
    const float reach = line_gap + to_pixels(params_.wide_gap_excess / 2 + 0.5f);
    return std::ranges::any_of(select_obstacles({text_range.start - reach, text_range.end + reach}),
                               [&](const LayoutBox& box) {
                                 return box.segment_index != kNonTextObstacle && crosses(box, x);
                               });
  }

  /// Returns the section whose columns the channel separates. `insets` must be sorted.
  std::optional<LocatedSection> evaluate_channel(const Channel& channel, BoxIndices insets) {
    BoxIndices indices;
    std::ranges::copy_if(select_boxes(channel.y_range), std::back_inserter(indices),
                         [&](int i) { return !std::ranges::binary_search(insets, i); });
    const auto [left, right] = split_sides(indices, channel.x);
    if (std::min(left.size(), right.size()) < 2) return std::nullopt;
    const float line_gap = estimate_line_gap(
        split_bands(boxes_, left.size() > right.size() ? left : right), text_height_);
    Interval y_range = channel.y_range;
    trim_section(indices, y_range, channel.x,
                 std::max(line_gap, to_pixels(params_.wide_gap_excess)));
    const float text_height = compute_text_height(boxes_, indices);
    const float min_gutter_width = y_range.length() > params_.min_tall_height * text_height
                                       ? params_.min_tall_gutter_width
                                       : params_.min_gutter_width;
    ColumnCandidate candidate{
        indices, project_boxes(boxes_, indices, min_gutter_width * text_height), text_height,
        is_within_paragraph(channel.x, compute_extent(boxes_, indices, get_y_range), line_gap)};
    std::vector<BoxIndices> columns =
        split_columns(boxes_, candidate, params_.columns, params_.lines);
    for (size_t i = 1; i < columns.size(); ++i) {
      const Interval gutter{compute_extent(boxes_, columns[i - 1], get_x_range).end,
                            compute_extent(boxes_, columns[i], get_x_range).start};
      if (gutter.contains(channel.x)) {
        std::erase_if(insets, [&](int inset) {
          const float y = boxes_[inset].center_y();
          return y < y_range.start || y >= y_range.end;
        });
        return LocatedSection{{std::move(columns), std::move(insets)}, y_range};
      }
      candidate.intervals.push_back(gutter);  // It is not rejected, but left to its own channel.
    }
    rejections_.push_back({channel.y_range, std::move(candidate.intervals)});
    return std::nullopt;
  }

  /// Whether the two columns that cover `x_range` flow around `obstacle`.
  bool is_inset(const LayoutBox& obstacle, const Interval& x_range) const {
    const float tolerance = to_pixels(params_.inset_row_tolerance), y = obstacle.center_y();
    const float margin = to_pixels(params_.min_inset_margin);
    bool has_left = false, has_right = false;
    for (int i : select_boxes({y - tolerance, y + tolerance})) {
      const LayoutBox& box = boxes_[i];
      has_left |= std::abs(box.left - x_range.start) < to_pixels(params_.alignment_tolerance) &&
                  box.right < obstacle.left - margin;
      has_right |= x_range.contains(box.center_x()) && box.left > obstacle.right + margin;
    }
    return has_left && has_right;
  }

  /// Returns the section again if its gutter continues beyond a picture or caption.
  std::optional<LocatedSection> extend_past_insets(Channel channel, const Section& section) {
    const auto right = std::ranges::find_if(section.columns, [&](const BoxIndices& column) {
      return boxes_[column.front()].center_x() > channel.x;
    });
    if (right == section.columns.begin() || right == section.columns.end()) return std::nullopt;
    const Interval x_range{compute_extent(boxes_, *(right - 1), get_x_range).start,
                           compute_extent(boxes_, *right, get_x_range).end};
    Interval y_range{obstacles_.front().top - text_height_,
                     obstacles_.back().baseline + text_height_};
    std::vector<LayoutBox> inset_obstacles;
    for (const LayoutBox& obstacle : obstacles_) {
      if (!crosses(obstacle, channel.x) || obstacle.center_y() > y_range.end) continue;
      if (is_inset(obstacle, x_range)) {
        inset_obstacles.push_back(obstacle);
      } else if (obstacle.center_y() < channel.y_range.center()) {
        y_range.start = obstacle.baseline, inset_obstacles.clear();
      } else {
        y_range.end = obstacle.top;
      }
    }
    if (inset_obstacles.empty()) return std::nullopt;
    Interval inset_range = get_x_range(inset_obstacles.front());
    for (const LayoutBox& obstacle : inset_obstacles) inset_range.include(get_x_range(obstacle));
    BoxIndices insets;
    const Interval inset_rows{inset_obstacles.front().top - text_height_,
                              inset_obstacles.back().baseline + text_height_};
    for (int i : select_boxes(inset_rows)) {
      if (crosses(boxes_[i], channel.x) ||
          (inset_range.contains(boxes_[i].center_x()) && is_inset(boxes_[i], x_range))) {
        insets.push_back(i);
      }
    }
    std::ranges::sort(insets);
    return evaluate_channel({channel.x, y_range}, std::move(insets));
  }

  std::vector<Section> fill_remainders(std::vector<LocatedSection> found) const {
    std::ranges::sort(found, {}, [](const LocatedSection& each) { return each.y_range.start; });
    std::vector<Section> sections;
    std::vector<bool> is_assigned(boxes_.size());
    BoxIndices remainder;
    auto next = indices_.begin();
    const auto add_remainder = [&](float end_y) {
      for (; next != indices_.end() && boxes_[*next].center_y() < end_y; ++next)
        if (!is_assigned[*next]) remainder.push_back(*next);
      if (!remainder.empty()) sections.push_back({{std::exchange(remainder, {})}});
    };
    for (LocatedSection& each : found) {
      for (int i : each.section.insets) is_assigned[i] = true;
      for (const BoxIndices& column : each.section.columns)
        for (int i : column) is_assigned[i] = true;
      add_remainder(each.y_range.start);
      sections.push_back(std::move(each.section));
    }
    add_remainder(std::numeric_limits<float>::infinity());
    return sections;
  }

  std::span<const LayoutBox> boxes_;
  BoxIndices indices_;  ///< Sorted by the vertical center.
  const LayoutRules& rules_;
  const SectionParams& params_;
  float text_height_;
  std::vector<LayoutBox> obstacles_;  ///< Sorted by the vertical center.
  std::vector<Rejection> rejections_;
};

}  // namespace

std::vector<Section> split_sections(std::span<const LayoutBox> boxes, BoxIndices indices,
                                    const LayoutRules& rules, const SectionParams& params) {
  if (indices.empty()) return {};
  return SectionFinder(boxes, std::move(indices), rules, params).find_sections();
}

}  // namespace ocrfast::layout
