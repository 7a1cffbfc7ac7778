#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "detect/component_group.h"

namespace ocrfast::detect {

/// A uniform grid over component groups, for range queries. Not thread-safe.
class SpatialIndex {
 public:
  SpatialIndex(std::span<const ComponentGroup> groups, int width, int height)
      : column_count_(width / kCellSize + 1),
        row_count_(height / kCellSize + 1),
        last_queries_(groups.size(), -1) {
    offsets_.resize(static_cast<size_t>(column_count_) * row_count_ + 2);
    const auto visit_group_cells = [&](const ComponentGroup& group, auto visit) {
      const float y_offset = std::abs(group.slope) * static_cast<float>(group.width()) / 2;
      visit_cells(group.left, group.top - y_offset, group.right, group.bottom + y_offset, visit);
    };
    for (const ComponentGroup& group : groups) {
      visit_group_cells(group, [&](size_t cell) { ++offsets_[cell + 2]; });
    }
    for (size_t i = 1; i < offsets_.size(); ++i) offsets_[i] += offsets_[i - 1];
    group_indices_.resize(offsets_.back());
    for (size_t i = 0; i < groups.size(); ++i) {
      visit_group_cells(groups[i], [&](size_t cell) {
        group_indices_[offsets_[cell + 1]++] = static_cast<int>(i);
      });
    }
  }

  /// Calls `visit(group_index)` once for each group that intersects the rectangle, and for some
  /// others close to it.
  template <class Visitor>
  void visit_nearby(float left, float top, float right, float bottom, Visitor visit) {
    ++query_;
    visit_cells(left, top, right, bottom, [&](size_t cell) {
      for (size_t i = offsets_[cell]; i < offsets_[cell + 1]; ++i) {
        const int group_index = group_indices_[i];
        if (std::exchange(last_queries_[group_index], query_) != query_) visit(group_index);
      }
    });
  }

 private:
  static constexpr int kCellSize = 32;

  template <class Visitor>
  void visit_cells(float left, float top, float right, float bottom, Visitor visit) const {
    const auto get_cell = [](float position, int cell_count) {
      return std::clamp(static_cast<int>(position) / kCellSize, 0, cell_count - 1);
    };
    for (int y = get_cell(top, row_count_); y <= get_cell(bottom, row_count_); ++y) {
      for (int x = get_cell(left, column_count_); x <= get_cell(right, column_count_); ++x) {
        visit(static_cast<size_t>(y) * column_count_ + x);
      }
    }
  }

  int column_count_, row_count_, query_ = 0;
  std::vector<size_t> offsets_;     ///< The start of each cell in `group_indices_`.
  std::vector<int> group_indices_;  ///< Sorted by cell.
  std::vector<int> last_queries_;   ///< For each group, the last query that visited it.
};

}  // namespace ocrfast::detect
