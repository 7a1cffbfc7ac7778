#include "nn/tile_mask.h"

#include <algorithm>

namespace ocrfast::nn {

void TileMask::activate_box(const Box& box) {
  const int first_column = std::max(box.left, 0) / kTileSize;
  const int end_column = std::min((box.right + kTileSize - 1) / kTileSize, column_count_);
  const int end_row = std::min((box.bottom + kTileSize - 1) / kTileSize, row_count_);
  if (end_column <= first_column) return;
  for (int row = std::max(box.top, 0) / kTileSize; row < end_row; ++row) {
    std::fill_n(&tiles_[get_index(first_column, row)], end_column - first_column, 1);
  }
}

TileMask TileMask::dilate() const {
  TileMask result(column_count_ * kTileSize, row_count_ * kTileSize);
  for (int row = 0; row < row_count_; ++row) {
    visit_runs(row, [&](int first, int end) {
      result.activate_box({(first - 1) * kTileSize, (row - 1) * kTileSize, (end + 1) * kTileSize,
                           (row + 2) * kTileSize});
    });
  }
  return result;
}

TileMask TileMask::intersect(const TileMask& other) const {
  TileMask result = *this;
  for (size_t i = 0; i < tiles_.size(); ++i) result.tiles_[i] &= other.tiles_[i];
  return result;
}

TileMask TileMask::downscale(int width, int height) const {
  constexpr int kHalfTile = kTileSize / 2;
  TileMask result(width, height);
  for (int row = 0; row < row_count_; ++row) {
    visit_runs(row, [&](int first, int end) {
      result.activate_box(
          {first * kHalfTile, row * kHalfTile, end * kHalfTile, (row + 1) * kHalfTile});
    });
  }
  return result;
}

}  // namespace ocrfast::nn
