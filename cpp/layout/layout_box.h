// The input and output of layout analysis.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

#include "core/statistics.h"

namespace ocrfast::layout {

/// The extent of adjacent words on the deskewed page, in pixels.
struct LayoutBox {
  float left, top, right, baseline;  ///< `top` and `baseline` are measured at the center column.
  float slope = 0;                   ///< Residual dy/dx after the page is deskewed.
  int word_count = 0;                ///< Numbers and symbols are not counted.
  float word_gap = 0;                ///< The smallest gap between its words; 0 if there is none.
  /// Consecutive boxes with the same index, unless it is negative, were recognized as one line.
  int segment_index = -1;

  float width() const { return right - left; }
  float height() const { return baseline - top; }
  float center_x() const { return (left + right) / 2; }
  float center_y() const { return (top + baseline) / 2; }

  /// Returns the vertical offset of column `x` from the center column, due to `slope`.
  float get_y_offset(float x) const { return slope * (x - center_x()); }
};

/// A subset of the boxes of a page.
using BoxIndices = std::vector<int>;

struct LayoutLine {
  std::vector<int> segment_indices;  ///< Indices of its boxes, from left to right.
  int block_index;                   ///< Starts at 0 and never decreases along the lines.
};

/// A range of one coordinate.
struct Interval {
  float start, end;

  float length() const { return end - start; }
  float center() const { return (start + end) / 2; }
  bool contains(float value) const { return start <= value && value <= end; }

  /// Returns the length of the intersection, or the negated distance if there is none.
  float compute_overlap(const Interval& other) const {
    return std::min(end, other.end) - std::max(start, other.start);
  }

  void include(const Interval& other) {
    start = std::min(start, other.start), end = std::max(end, other.end);
  }
};

inline Interval get_x_range(const LayoutBox& box) { return {box.left, box.right}; }
inline Interval get_y_range(const LayoutBox& box) { return {box.top, box.baseline}; }

/// Returns the union of `get_range` over the boxes at `indices`, which must not be empty.
inline Interval compute_extent(std::span<const LayoutBox> boxes, std::span<const int> indices,
                               Interval (*get_range)(const LayoutBox&)) {
  Interval extent = get_range(boxes[indices.front()]);
  for (int i : indices) extent.include(get_range(boxes[i]));
  return extent;
}

/// Returns the median of `projection` over the boxes at `indices`, which must not be empty.
template <class Projection>
float compute_median(std::span<const LayoutBox> boxes, std::span<const int> indices,
                     Projection projection) {
  std::vector<float> values;
  values.reserve(indices.size());
  for (int i : indices) values.push_back(std::invoke(projection, boxes[i]));
  return compute_quantile(values, 0.5f);
}

/// Returns the median height of the boxes at `indices`, but at least one pixel.
inline float compute_text_height(std::span<const LayoutBox> boxes, std::span<const int> indices) {
  return std::max(compute_median(boxes, indices, &LayoutBox::height), 1.0f);
}

inline void append_indices(BoxIndices& indices, std::span<const int> more) {
  indices.insert(indices.end(), more.begin(), more.end());
}

}  // namespace ocrfast::layout
