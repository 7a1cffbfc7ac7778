#include "layout/line_grouping.h"

#include <algorithm>
#include <cstddef>

namespace ocrfast::layout {
namespace {

/// Returns the vertical overlap of two boxes at their facing ends, as a fraction of the smaller
/// height.
float compute_overlap(const LayoutBox& a, const LayoutBox& b) {
  const float y_offset = a.left < b.left ? a.get_y_offset(a.right) - b.get_y_offset(b.left)
                                         : a.get_y_offset(a.left) - b.get_y_offset(b.right);
  return (std::min(a.baseline + y_offset, b.baseline) - std::max(a.top + y_offset, b.top)) /
         std::min(a.height(), b.height());
}

}  // namespace

std::vector<BoxIndices> group_lines(std::span<const LayoutBox> boxes, BoxIndices indices,
                                    const LineGroupingParams& params) {
  std::ranges::stable_sort(indices, {}, [&](int i) { return boxes[i].top + boxes[i].baseline; });
  std::vector<BoxIndices> lines;
  for (int box_index : indices) {
    const LayoutBox& box = boxes[box_index];
    const auto compute_gap = [&](int i) {
      return std::max(box.left, boxes[i].left) - std::min(box.right, boxes[i].right);
    };
    size_t best_line = lines.size();
    float best_overlap = params.min_overlap;
    const size_t open_line_count = std::min<size_t>(lines.size(), params.max_open_line_count);
    for (size_t i = lines.size() - open_line_count; i < lines.size(); ++i) {
      // On a curved page, only the nearest box of a line is at the same height.
      const int nearest = std::ranges::min(lines[i], {}, compute_gap);
      const float overlap = compute_overlap(box, boxes[nearest]);
      if (compute_gap(nearest) > -box.height() && overlap > best_overlap) {
        best_overlap = overlap, best_line = i;
      }
    }
    if (best_line == lines.size()) lines.emplace_back();
    lines[best_line].push_back(box_index);
  }
  for (BoxIndices& line : lines) {
    std::ranges::stable_sort(line, {}, [&](int i) { return boxes[i].left; });
  }
  return lines;
}

std::vector<Band> split_bands(std::span<const LayoutBox> boxes, BoxIndices indices) {
  std::ranges::stable_sort(indices, {}, [&](int i) { return boxes[i].top; });
  std::vector<Band> bands;
  for (int i : indices) {
    if (bands.empty() || boxes[i].top >= bands.back().y_range.end)
      bands.push_back({{}, get_y_range(boxes[i])});
    bands.back().indices.push_back(i);
    bands.back().y_range.include(get_y_range(boxes[i]));
  }
  return bands;
}

float estimate_line_gap(std::span<const Band> bands, float default_gap) {
  std::vector<float> gaps;
  for (size_t i = 1; i < bands.size(); ++i)
    gaps.push_back(bands[i].y_range.start - bands[i - 1].y_range.end);
  return gaps.empty() ? default_gap : compute_quantile(gaps, 0.4f);
}

}  // namespace ocrfast::layout
