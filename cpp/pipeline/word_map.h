// A coarse raster that tells which recognized word covers a position.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/line_path.h"
#include "core/words.h"

namespace ocrfast::pipeline {

class WordMap {
 public:
  static constexpr int kNone = 0;

  /// All sizes are in pixels.
  WordMap(int width, int height, int cell_size)
      : cell_size_(cell_size),
        column_count_(width / cell_size + 1),
        row_count_(height / cell_size + 1),
        ids_(static_cast<size_t>(column_count_) * row_count_, kNone) {}

  int get_id(Point point) const { return ids_[get_index(point)]; }

  void fill_box(const Box& box, int id) {
    const int left = get_column(box.left), width = get_column(box.right - 1) - left + 1;
    for (int row = get_row(box.top); row <= get_row(box.bottom - 1); ++row) {
      std::fill_n(&ids_[static_cast<size_t>(row) * column_count_ + left], std::max(width, 0), id);
    }
  }

  void fill_polygon(const Polygon& polygon, int id) {
    const auto count_steps = [&](Point a, Point b) {
      return static_cast<int>(1.5f * (std::abs(a.x - b.x) + std::abs(a.y - b.y))) / cell_size_ + 1;
    };
    const auto interpolate = [](Point a, Point b, int step, int step_count) {
      const float t = (static_cast<float>(step) + 0.5f) / static_cast<float>(step_count);
      return Point{a.x + (b.x - a.x) * t, a.y + (b.y - a.y) * t};
    };
    const int x_count = count_steps(polygon[0], polygon[1]);
    const int y_count = count_steps(polygon[0], polygon[3]);
    for (int y = 0; y < y_count; ++y) {
      const Point left = interpolate(polygon[0], polygon[3], y, y_count);
      const Point right = interpolate(polygon[1], polygon[2], y, y_count);
      for (int x = 0; x < x_count; ++x) ids_[get_index(interpolate(left, right, x, x_count))] = id;
    }
  }

 private:
  int get_column(int x) const { return std::clamp(x / cell_size_, 0, column_count_ - 1); }
  int get_row(int y) const { return std::clamp(y / cell_size_, 0, row_count_ - 1); }
  size_t get_index(Point point) const {
    return static_cast<size_t>(get_row(static_cast<int>(point.y))) * column_count_ +
           get_column(static_cast<int>(point.x));
  }

  int cell_size_, column_count_, row_count_;
  std::vector<int32_t> ids_;
};

}  // namespace ocrfast::pipeline
