#include "layout/line_geometry.h"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <numeric>
#include <stdexcept>
#include <string>
#include <tuple>

#include "core/glyph_extents.h"

namespace ocrfast::layout {
namespace {

/// Rotates about the origin, since only relative positions are needed.
Box make_upright(const Box& box, int quarter_turns) {
  if (quarter_turns < 0 || quarter_turns > 3) {
    throw std::invalid_argument("quarter_turns must be 0 to 3, not " +
                                std::to_string(quarter_turns));
  }
  return rotate_box(box, 0, 0, quarter_turns);
}

std::vector<Box> make_upright(std::span<const Box> boxes, int quarter_turns) {
  std::vector<Box> upright;
  for (const Box& box : boxes) upright.push_back(make_upright(box, quarter_turns));
  return upright;
}

/// For an even count, returns the mean of the two middle values. `values` must not be empty.
double compute_interpolated_median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

Baseline fit_baseline(std::u32string_view text, std::span<const Box> char_boxes,
                      const Box& line_box, int quarter_turns, const BaselineParams& params) {
  if (char_boxes.size() != text.size()) {
    throw std::invalid_argument("char_boxes has " + std::to_string(char_boxes.size()) +
                                " elements, expected " + std::to_string(text.size()));
  }
  const Box line = make_upright(line_box, quarter_turns);
  std::vector<double> xs, ys;
  for (size_t i = 0; i < text.size(); ++i) {
    if (!has_glyph_property(text[i], &ScriptGlyphs::on_baseline)) continue;
    const Box box = make_upright(char_boxes[i], quarter_turns);
    xs.push_back((box.left + box.right) / 2.0 - line.left);
    ys.push_back(box.bottom - line.bottom);
  }
  if (xs.empty()) return {};
  // Each character is paired with the one half a line further.
  std::vector<double> slopes, offsets;
  for (size_t i = 0, j = xs.size() / 2; j < xs.size(); ++i, ++j) {
    if (xs[j] > xs[i]) slopes.push_back((ys[j] - ys[i]) / (xs[j] - xs[i]));
  }
  const bool has_slope = std::ssize(slopes) >= std::max(params.min_pair_count, 1);
  const double slope = has_slope ? compute_interpolated_median(slopes) : 0;
  for (size_t i = 0; i < xs.size(); ++i) offsets.push_back(ys[i] - slope * xs[i]);
  return {slope, compute_interpolated_median(offsets)};
}

std::vector<std::vector<int>> group_rows(std::span<const Box> line_boxes, int quarter_turns) {
  const std::vector<Box> boxes = make_upright(line_boxes, quarter_turns);
  std::vector<int> indices(boxes.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::ranges::stable_sort(indices, {}, [&](int i) { return boxes[i].top + boxes[i].bottom; });
  std::vector<std::vector<int>> rows;
  for (int box_index : indices) {
    const Box& box = boxes[box_index];
    const double center_y = (box.top + box.bottom) / 2.0;
    const auto is_beside = [&](int i) {
      return boxes[i].top < center_y && center_y < boxes[i].bottom &&
             (boxes[i].right <= box.left || box.right <= boxes[i].left);
    };
    if (rows.empty() || !std::ranges::all_of(rows.back(), is_beside)) rows.emplace_back();
    rows.back().push_back(box_index);
  }
  for (std::vector<int>& row : rows) {
    std::ranges::stable_sort(row, {}, [&](int i) {
      return std::tuple(boxes[i].left, boxes[i].top, boxes[i].right, boxes[i].bottom);
    });
  }
  return rows;
}

std::vector<Box> compute_word_gaps(std::span<const Box> word_boxes) {
  std::vector<Box> gaps;
  for (size_t i = 1; i < word_boxes.size(); ++i) {
    // On each axis, the two inner edges bound either the gap or the overlap.
    const Box &before = word_boxes[i - 1], &after = word_boxes[i];
    const int x0 = std::min(before.right, after.right), x1 = std::max(before.left, after.left);
    const int y0 = std::min(before.bottom, after.bottom), y1 = std::max(before.top, after.top);
    gaps.push_back({std::min(x0, x1), std::min(y0, y1), std::max(x0, x1), std::max(y0, y1)});
  }
  return gaps;
}

std::vector<int> count_gap_spaces(std::span<const Box> word_boxes, int char_count,
                                  int quarter_turns) {
  const std::vector<Box> boxes = make_upright(word_boxes, quarter_turns);
  double total_width = 0;
  for (const Box& box : boxes) total_width += box.width();
  const double char_width = std::max(total_width / std::max(char_count, 1), 1.0);
  std::vector<int> counts;
  for (size_t i = 1; i < boxes.size(); ++i) {
    const int gap = boxes[i].left - boxes[i - 1].right;
    counts.push_back(std::max(1, static_cast<int>(gap / char_width)));
  }
  return counts;
}

}  // namespace ocrfast::layout
