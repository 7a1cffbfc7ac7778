// Finds the tiles in which a frame differs from a reference frame, allowing for noise.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry.h"
#include "image/image.h"
#include "simd/aligned.h"
#include "simd/kernels/frame_difference.h"
#include "stream/params.h"

namespace ocrfast::stream {

/// One hash per row of tiles. Hashing a frame reads half as much memory as comparing it.
class StripHashes {
 public:
  /// Stores the hashes of `frame`. Returns one flag per row of tiles, set if it differs from that
  /// of the last call; or an empty vector if no row does. The format of the frames must not change.
  std::vector<uint8_t> update(const image::Image& frame);

 private:
  std::vector<uint64_t> hashes_;
};

/// One flag per tile of a frame.
class TileMask {
 public:
  TileMask(int frame_width, int frame_height);

  int get_row_count() const { return row_count_; }
  std::span<uint8_t> get_row(int row) { return {&flags_[get_index(0, row)], column_count_}; }
  std::span<const uint8_t> get_row(int row) const {
    return {&flags_[get_index(0, row)], column_count_};
  }

  /// Returns whether a set tile overlaps `box`, which may exceed the frame.
  bool overlaps(const Box& box) const;

  /// Calls `visit(Box)` for each horizontal run of set tiles, from top to bottom.
  template <class Visit>
  void visit_runs(Visit visit) const {
    for (int row = 0; row < row_count_; ++row) {
      for (size_t end = 0, start; (start = find_flag(row, end, 1)) < column_count_;) {
        end = find_flag(row, start, 0);
        visit(get_run_box(row, start, end));
      }
    }
  }

  /// Returns boxes that cover the set tiles, unless that takes more than `max_count`.
  std::optional<std::vector<Box>> list_boxes(size_t max_count) const;

 private:
  size_t get_index(size_t column, int row) const { return row * column_count_ + column; }
  size_t find_flag(int row, size_t first_column, uint8_t value) const;
  Box get_run_box(int row, size_t first_column, size_t end_column) const;

  Box frame_box_;
  size_t column_count_;
  int row_count_;
  std::vector<uint8_t> flags_;
};

/// The difference between two frames of the same format.
class FrameDifference {
 public:
  /// Estimates the noise, and compares the rows of tiles whose flag in `strips` is set, or all rows
  /// if it is empty. Both images must outlive this object.
  FrameDifference(const image::Image& reference, const image::Image& frame,
                  std::span<const uint8_t> strips, const ChangeDetectionParams& params);

  const image::Image& get_reference() const { return reference_; }
  const image::Image& get_frame() const { return frame_; }
  const TileMask& get_changed_tiles() const { return changed_tiles_; }
  bool has_changes() const { return changed_count_ > 0; }
  /// The difference in gray values that noise does not exceed.
  int get_noise_threshold() const { return threshold_.min_difference; }

  /// Returns whether the part of `box` that is inside the frame is unchanged.
  bool is_unchanged(const Box& box) const;

  /// Returns whether the reference's pixels in `box` reappear in the frame at an offset. False if
  /// the box, at either position, exceeds the frame along an axis of the offset.
  bool has_moved(const Box& box, int x_offset, int y_offset) const;

  /// Returns the changed tiles that moving the reference by the offset does not reproduce.
  TileMask find_unexplained_tiles(int x_offset, int y_offset) const;

  /// Returns whether `box` has changed by enough to alter the character in it, relative to the
  /// contrast within `box` and `surroundings`.
  bool is_significant(const Box& box, const SignificanceParams& params,
                      Box surroundings = {}) const;

 private:
  int compare_strip(const Box& frame_box, int x_offset, int y_offset, uint8_t* flags) const;
  bool matches_frame(const Box& frame_box, int x_offset, int y_offset) const;

  image::Image reference_, frame_;
  simd::ChangeThreshold threshold_;
  TileMask changed_tiles_;
  int changed_count_ = 0;
};

/// The pixels from which the current text was read.
class ReferenceFrame {
 public:
  ReferenceFrame() = default;
  ReferenceFrame(ReferenceFrame&&) = default;
  ReferenceFrame& operator=(ReferenceFrame&&) = default;

  const image::Image& get_image() const { return image_; }

  void assign(const image::Image& frame);

  /// Copies the changed tiles, except for the pixels in `frozen_boxes`. Other pixels keep their old
  /// values, so that a gradual change accumulates until it is detected.
  void update(const FrameDifference& difference, std::span<const Box> frozen_boxes);

 private:
  void copy_pixels(const image::Image& source, const Box& box);

  simd::Buffer<uint8_t> storage_;
  image::Image image_;
};

/// Returns the largest range of one color channel within `box`, which must lie inside the image.
int measure_contrast(const image::Image& image, const Box& box);

}  // namespace ocrfast::stream
