// The tiles of an image on which the detection network runs.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/geometry.h"

namespace ocrfast::nn {

constexpr int kTileSize = 16;  ///< In pixels.

class TileMask {
 public:
  /// The size is that of the image, in pixels.
  TileMask(int width, int height, bool is_active = false)
      : column_count_((width + kTileSize - 1) / kTileSize),
        row_count_((height + kTileSize - 1) / kTileSize),
        tiles_(static_cast<size_t>(column_count_) * row_count_, is_active) {}

  int column_count() const { return column_count_; }
  int row_count() const { return row_count_; }

  int count_active_tiles() const { return static_cast<int>(std::ranges::count(tiles_, 1)); }

  /// False for a tile outside the image.
  bool is_active(int column, int row) const {
    return contains(column, row) && tiles_[get_index(column, row)];
  }

  /// Ignores a tile outside the image.
  void set_tile(int column, int row, bool is_active = true) {
    if (contains(column, row)) tiles_[get_index(column, row)] = is_active;
  }

  /// Activates the tiles that intersect `box`, which is in pixels.
  void activate_box(const Box& box);

  /// Returns a mask in which the eight neighbors of each active tile are active too.
  TileMask dilate() const;

  /// `other` must have the same size.
  TileMask intersect(const TileMask& other) const;

  /// Returns the mask of the image at half its size, which is `width` x `height` pixels.
  TileMask downscale(int width, int height) const;

  /// Calls `visit(first_column, end_column)` for each run of active tiles in `row`.
  template <class Visitor>
  void visit_runs(int row, Visitor visit) const {
    const uint8_t* tiles = &tiles_[get_index(0, row)];
    for (int first = 0, end; first < column_count_; first = end + 1) {
      for (end = first; end < column_count_ && tiles[end];) ++end;
      if (end > first) visit(first, end);
    }
  }

 private:
  bool contains(int column, int row) const {
    return column >= 0 && column < column_count_ && row >= 0 && row < row_count_;
  }
  size_t get_index(int column, int row) const {
    return static_cast<size_t>(row) * column_count_ + column;
  }

  int column_count_, row_count_;
  std::vector<uint8_t> tiles_;
};

}  // namespace ocrfast::nn
