#include "layout/columns.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <utility>

namespace ocrfast::layout {
namespace {

/// The boxes of one interval.
struct ColumnGroup {
  BoxIndices indices{};
  std::vector<BoxIndices> lines{};
  bool is_prose = false;
};

std::vector<float> get_sorted_baselines(std::span<const LayoutBox> boxes,
                                        const BoxIndices& indices) {
  std::vector<float> baselines;
  for (int i : indices) baselines.push_back(boxes[i].baseline);
  std::ranges::sort(baselines);
  return baselines;
}

/// Adds the midpoints of adjacent lines, at which a vertically centered cell has its baseline.
std::vector<float> add_midpoints(std::vector<float> baselines, float text_height,
                                 const ColumnParams& params) {
  for (size_t i = 1, count = baselines.size(); i < count; ++i) {
    const float spacing = baselines[i] - baselines[i - 1];
    if (spacing > text_height && spacing < params.max_wrapped_line_spacing * text_height)
      baselines.push_back(baselines[i] - spacing / 2);
  }
  std::ranges::sort(baselines);
  return baselines;
}

/// Whether most boxes at `indices` match two of the sorted `baselines`, which include their own.
bool are_aligned(std::span<const LayoutBox> boxes, const BoxIndices& indices,
                 const std::vector<float>& baselines, const ColumnParams& params) {
  const auto aligned_count = std::ranges::count_if(indices, [&](int i) {
    const float baseline = boxes[i].baseline,
                max_distance = params.exact_row_tolerance * boxes[i].height();
    const auto first = std::ranges::lower_bound(baselines, baseline - max_distance);
    return std::ranges::upper_bound(baselines, baseline + max_distance) - first >= 2;
  });
  return static_cast<float>(aligned_count) >
         params.min_aligned_fraction * static_cast<float>(indices.size());
}

/// Whether most rows of the sparser of two adjacent groups are rows of the other.
bool have_common_rows(std::span<const LayoutBox> boxes, const BoxIndices& first,
                      const BoxIndices& second, float text_height, const ColumnParams& params) {
  const float tolerance = params.exact_row_tolerance * text_height;
  std::vector<float> fewer = get_sorted_baselines(boxes, first),
                     more = get_sorted_baselines(boxes, second);
  for (std::vector<float>* rows : {&fewer, &more}) {
    const auto is_same_row = [&](float a, float b) { return b - a < tolerance; };
    rows->erase(std::unique(rows->begin(), rows->end(), is_same_row), rows->end());
  }
  if (fewer.size() > more.size()) std::swap(fewer, more);
  if (std::ssize(fewer) < params.min_unaligned_box_count) return true;
  const auto count_matches = [&](const std::vector<float>& rows, float max_distance) {
    return static_cast<float>(std::ranges::count_if(fewer, [&](float y) {
      const auto next = std::ranges::lower_bound(rows, y - max_distance);
      return next != rows.end() && *next <= y + max_distance;
    }));
  };
  const auto row_count = static_cast<float>(fewer.size());
  const float min_exact_count = std::max(params.min_exactly_aligned_fraction * row_count,
                                         static_cast<float>(params.min_unaligned_box_count));
  return count_matches(more, tolerance) >= min_exact_count ||
         std::max(count_matches(more, params.row_tolerance * text_height),
                  count_matches(add_midpoints(more, text_height, params), tolerance)) >
             params.min_aligned_fraction * row_count;
}

/// Returns the width of a space in pixels, or 0 if no line of the groups has two words.
float estimate_space_width(std::span<const LayoutBox> boxes, std::span<const ColumnGroup> groups,
                           const ColumnParams& params) {
  std::vector<float> gaps;
  for (const ColumnGroup& group : groups) {
    for (const BoxIndices& line : group.lines) {
      for (size_t i = 0; i < line.size(); ++i) {
        const LayoutBox& box = boxes[line[i]];
        if (box.word_gap > 0) gaps.push_back(box.word_gap);
        if (i > 0) gaps.push_back(std::max(box.left - boxes[line[i - 1]].right, 0.0f));
      }
    }
  }
  return gaps.empty() ? 0 : compute_quantile(gaps, params.space_quantile);
}

}  // namespace

bool is_prose(std::span<const LayoutBox> boxes, const std::vector<BoxIndices>& lines,
              const Interval& interval, const ColumnParams& params) {
  int full_line_count = 0;
  for (const BoxIndices& line : lines) {
    int word_count = 0;
    float width = 0;
    for (int i : line) word_count += boxes[i].word_count, width += boxes[i].width();
    const float height = boxes[line[0]].height();
    const float length = compute_extent(boxes, line, get_x_range).length();
    const bool is_justified =
        interval.length() - length < 2 * params.justification_tolerance * height;
    full_line_count += word_count + is_justified >= params.min_prose_word_count &&
                       width > params.min_prose_fill_fraction * interval.length() &&
                       length > params.min_prose_line_width * height;
  }
  return full_line_count >= params.min_prose_line_count &&
         full_line_count >= params.min_prose_line_fraction * static_cast<float>(lines.size());
}

std::vector<BoxIndices> split_columns(std::span<const LayoutBox> boxes,
                                      const ColumnCandidate& candidate, const ColumnParams& params,
                                      const LineGroupingParams& line_params) {
  const std::vector<Interval>& intervals = candidate.intervals;
  const float text_height = candidate.text_height;
  if (intervals.size() < 2) return {};
  std::vector<ColumnGroup> groups(intervals.size());
  for (int i : candidate.indices) {
    const auto next = std::ranges::upper_bound(intervals, boxes[i].left, {}, &Interval::start);
    groups[next - intervals.begin() - 1].indices.push_back(i);
  }
  for (size_t i = 0; i < groups.size(); ++i) {
    if (intervals[i].length() < params.min_prose_line_width * text_height / 2) continue;
    groups[i].lines = group_lines(boxes, groups[i].indices, line_params);
    groups[i].is_prose = is_prose(boxes, groups[i].lines, intervals[i], params);
  }
  const auto get_gutter_width = [&](size_t i) { return intervals[i].start - intervals[i - 1].end; };
  const auto is_river = [&](size_t i) {
    const float width = get_gutter_width(i);
    const float space = estimate_space_width(boxes, std::span(groups).subspan(i - 1, 2), params);
    const auto line_count = std::max(std::ssize(groups[i - 1].lines), std::ssize(groups[i].lines));
    if (line_count >= params.min_certain_line_count &&
        space < params.max_proportional_space_width * text_height) {
      return false;
    }
    // The wide spaces of two adjacent lines often align, wherever they are.
    if (line_count <= params.min_prose_line_count ||
        (candidate.is_within_paragraph && line_count < params.max_river_line_count)) {
      return width <
             std::max(params.min_river_space_count * space, params.min_river_width * text_height);
    }
    return width <
           std::min(params.min_gutter_space_count * space, params.wide_gutter_width * text_height);
  };
  // Where cells are empty, adjacent groups may share no row, yet each matches the table's rows
  // exactly.
  const std::vector<float> baselines = get_sorted_baselines(boxes, candidate.indices);
  const auto matches_table_rows = [&](const ColumnGroup& group) {
    return are_aligned(boxes, group.indices, baselines, params);
  };
  std::vector<BoxIndices> columns{groups[0].indices};
  bool has_prose = groups[0].is_prose;
  for (size_t i = 1; i < groups.size(); ++i) {
    // A narrow group before prose, such as its line numbers, belongs to that prose.
    const bool precedes_prose = i + 1 < groups.size() && groups[i + 1].is_prose &&
                                get_gutter_width(i + 1) < get_gutter_width(i);
    const bool separates_prose =
        has_prose && (groups[i].is_prose || precedes_prose) && !is_river(i);
    if (separates_prose ||
        !((matches_table_rows(groups[i - 1]) && matches_table_rows(groups[i])) ||
          have_common_rows(boxes, columns.back(), groups[i].indices, text_height, params))) {
      columns.emplace_back();
      has_prose = false;
    }
    append_indices(columns.back(), groups[i].indices);
    has_prose = has_prose || groups[i].is_prose;
  }
  return columns;
}

}  // namespace ocrfast::layout
