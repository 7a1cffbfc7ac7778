// The horizontal gradient energy of each row of a line image.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "image/image.h"
#include "simd/aligned.h"

namespace ocrfast::image {

/// One edge energy per row.
using RowProfile = std::vector<float>;

/// Returns the mean of rows `top` to `bottom` (exclusive), or 0 if the range is empty.
float compute_mean_energy(std::span<const float> profile, int top, int bottom);

/// Sums the horizontal gradients above a noise floor, per row and per block of 64 columns.
/// Polarity, background gradients and underlines do not affect the sums.
class EdgeProfile {
 public:
  static constexpr int kBlockWidth = 64;

  struct ColumnRange {
    int left, right;  ///< `right` is exclusive.
  };

  /// `plane` must have filled margins and must outlive this object.
  explicit EdgeProfile(const Plane& plane);

  /// Whether the largest gradient is too small for text.
  bool is_blank() const;
  /// Whether the median gradient is near 0, as in a screenshot.
  bool is_noise_free() const { return is_noise_free_; }
  int block_count() const { return block_count_; }

  /// Returns the energy that one faint stroke adds to a row.
  float get_stroke_energy() const;

  /// Returns the row energies of blocks `first_block` to `end_block` (exclusive), or of all blocks.
  RowProfile compute_row_profile(int first_block, int end_block) const;
  RowProfile compute_row_profile() const { return compute_row_profile(0, block_count_); }

  /// Returns the non-empty range of columns that has edges in rows `top` to `bottom` (exclusive).
  ColumnRange find_column_range(int top, int bottom) const;

 private:
  simd::Buffer<uint8_t> compute_column_maxima(int top, int bottom) const;

  const Plane& plane_;
  int gradient_step_, block_count_, noise_floor_ = 0;
  uint8_t max_gradient_ = 0;
  bool is_noise_free_ = false;
  std::vector<int32_t> block_sums_;  ///< [row][block]
};

}  // namespace ocrfast::image
