#include "stream/change_detection.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "core/statistics.h"
#include "simd/isa.h"
#include "stream/boxes.h"

namespace ocrfast::stream {
namespace {

constexpr int kTileWidth = simd::kChangeTileWidth, kTileHeight = simd::kChangeTileHeight;

int count_tiles(int length, int tile_size) { return (length + tile_size - 1) / tile_size; }

int count_color_channels(const image::Image& image) { return std::min(image.step, 3); }

/// Returns half the range of the differences in the first channel, which a change of brightness
/// does not affect.
float measure_noise_amplitude(const image::Image& reference, const image::Image& frame) {
  int low = 255, high = -255;
  for (int y = 0; y < frame.height; ++y) {
    for (int x = 0; x < frame.width * frame.step; x += frame.step) {
      const int difference = frame.row(y)[x] - reference.row(y)[x];
      low = std::min(low, difference), high = std::max(high, difference);
    }
  }
  return static_cast<float>(high - low) / 2;
}

int estimate_noise_threshold(const image::Image& reference, const image::Image& frame,
                             std::span<const uint8_t> strips, const ChangeDetectionParams& params) {
  // The golden ratio spreads the columns evenly, and never in step with a regular layout.
  constexpr double kGoldenFraction = 0.6180339887;
  std::vector<float> amplitudes;
  for (int i = 0; i < params.noise_sample_count; ++i) {
    const int x = static_cast<int>(std::fmod(i * kGoldenFraction, 1) * frame.width);
    const auto y = static_cast<int>(int64_t{frame.height} * i / params.noise_sample_count);
    const Box box = intersect_boxes({x, y, x + kTileWidth, y + kTileHeight}, get_image_box(frame));
    const bool is_repeated = !strips.empty() && !strips[y / kTileHeight];
    amplitudes.push_back(
        is_repeated ? 0 : measure_noise_amplitude(reference.crop(box), frame.crop(box)));
  }
  const float threshold = params.noise_factor * compute_quantile(amplitudes, params.noise_quantile);
  return std::clamp(static_cast<int>(threshold), params.min_difference, params.max_difference);
}

}  // namespace

std::vector<uint8_t> StripHashes::update(const image::Image& frame) {
  const auto& kernels = simd::get_kernels<simd::FrameDifferenceKernels>();
  const bool is_first = hashes_.empty();
  hashes_.resize(count_tiles(frame.height, kTileHeight));
  std::vector<uint8_t> flags;
  for (size_t i = 0; i < hashes_.size(); ++i) {
    const int top = static_cast<int>(i) * kTileHeight;
    const uint64_t hash =
        kernels.hash_rows(frame.row(top), frame.stride, std::min(kTileHeight, frame.height - top),
                          ptrdiff_t{frame.width} * frame.step);
    if (std::exchange(hashes_[i], hash) == hash && !is_first) continue;
    flags.resize(hashes_.size());
    flags[i] = 1;
  }
  return flags;
}

TileMask::TileMask(int frame_width, int frame_height)
    : frame_box_{0, 0, frame_width, frame_height},
      column_count_(count_tiles(frame_width, kTileWidth)),
      row_count_(count_tiles(frame_height, kTileHeight)),
      flags_(column_count_ * row_count_) {}

size_t TileMask::find_flag(int row, size_t first_column, uint8_t value) const {
  const uint8_t* flags = get_row(row).data();
  const void* match = std::memchr(flags + first_column, value, column_count_ - first_column);
  return match ? static_cast<const uint8_t*>(match) - flags : column_count_;
}

Box TileMask::get_run_box(int row, size_t first_column, size_t end_column) const {
  return intersect_boxes({static_cast<int>(first_column) * kTileWidth, row * kTileHeight,
                          static_cast<int>(end_column) * kTileWidth, (row + 1) * kTileHeight},
                         frame_box_);
}

bool TileMask::overlaps(const Box& box) const {
  const Box inside = intersect_boxes(box, frame_box_);
  if (inside.empty()) return false;
  const int first_column = inside.left / kTileWidth;
  const int column_count = count_tiles(inside.right, kTileWidth) - first_column;
  for (int row = inside.top / kTileHeight; row * kTileHeight < inside.bottom; ++row) {
    if (std::memchr(&flags_[get_index(first_column, row)], 1, column_count)) return true;
  }
  return false;
}

std::optional<std::vector<Box>> TileMask::list_boxes(size_t max_count) const {
  std::vector<Box> boxes;
  visit_runs([&](Box run) {
    if (boxes.size() > max_count) return;
    // Absorbs the boxes that the run touches from below.
    const Box reach = expand_box(run, kTileWidth, 1);
    std::erase_if(boxes, [&](const Box& box) {
      if (!box.overlaps(reach)) return false;
      run.include(box);
      return true;
    });
    boxes.push_back(run);
  });
  if (boxes.size() > max_count) return std::nullopt;
  return boxes;
}

FrameDifference::FrameDifference(const image::Image& reference, const image::Image& frame,
                                 std::span<const uint8_t> strips,
                                 const ChangeDetectionParams& params)
    : reference_(reference),
      frame_(frame),
      threshold_{estimate_noise_threshold(reference, frame, strips, params),
                 params.contrast_divisor},
      changed_tiles_(frame.width, frame.height) {
  for (int row = 0; row < changed_tiles_.get_row_count(); ++row) {
    if (!strips.empty() && !strips[row]) continue;
    const int top = row * kTileHeight;
    const Box strip{0, top, frame.width, std::min(top + kTileHeight, frame.height)};
    changed_count_ += compare_strip(strip, 0, 0, changed_tiles_.get_row(row).data());
  }
}

/// Compares at most one row of tiles with the reference's pixels before they moved by the offset.
int FrameDifference::compare_strip(const Box& frame_box, int x_offset, int y_offset,
                                   uint8_t* flags) const {
  const image::Image before = reference_.crop(translate_box(frame_box, -x_offset, -y_offset));
  const image::Image after = frame_.crop(frame_box);
  return simd::get_kernels<simd::FrameDifferenceKernels>().find_changed_tiles(
      before.data, before.stride, after.data, after.stride, after.height, after.width, after.step,
      threshold_, flags);
}

bool FrameDifference::matches_frame(const Box& frame_box, int x_offset, int y_offset) const {
  if (frame_box.empty()) return true;
  std::vector<uint8_t> flags(count_tiles(frame_box.width(), kTileWidth));
  for (int top = frame_box.top; top < frame_box.bottom; top += kTileHeight) {
    const Box strip{frame_box.left, top, frame_box.right,
                    std::min(top + kTileHeight, frame_box.bottom)};
    if (compare_strip(strip, x_offset, y_offset, flags.data()) > 0) return false;
  }
  return true;
}

bool FrameDifference::is_unchanged(const Box& box) const {
  return !changed_tiles_.overlaps(box) ||
         matches_frame(intersect_boxes(box, get_image_box(frame_)), 0, 0);
}

bool FrameDifference::has_moved(const Box& box, int x_offset, int y_offset) const {
  const Box bounds = get_image_box(frame_), inside = intersect_boxes(box, bounds);
  if (inside.empty() || (x_offset && inside.width() != box.width()) ||
      (y_offset && inside.height() != box.height()))
    return false;
  const Box moved = translate_box(inside, x_offset, y_offset);
  return contains_box(bounds, moved) && matches_frame(moved, x_offset, y_offset);
}

TileMask FrameDifference::find_unexplained_tiles(int x_offset, int y_offset) const {
  TileMask tiles = changed_tiles_;
  // The part of the frame whose source lies inside the reference.
  const Box reachable = translate_box(get_image_box(frame_), x_offset, y_offset);
  changed_tiles_.visit_runs([&](Box run) {
    if (run.top < reachable.top || run.bottom > reachable.bottom) return;
    run.left = std::max(run.left, simd::round_up(std::max(reachable.left, 0), kTileWidth));
    if (run.right > reachable.right) run.right = reachable.right / kTileWidth * kTileWidth;
    if (run.empty()) return;
    compare_strip(run, x_offset, y_offset,
                  &tiles.get_row(run.top / kTileHeight)[run.left / kTileWidth]);
  });
  return tiles;
}

bool FrameDifference::is_significant(const Box& box, const SignificanceParams& params,
                                     Box surroundings) const {
  if (!changed_tiles_.overlaps(box)) return false;
  const Box inside = intersect_boxes(box, get_image_box(frame_));
  const image::Image before = reference_.crop(inside), after = frame_.crop(inside);
  surroundings.include(box);
  surroundings = intersect_boxes(surroundings, get_image_box(frame_));
  const auto contrast = static_cast<float>(
      std::max(measure_contrast(reference_, surroundings), measure_contrast(frame_, surroundings)));
  const auto noise = static_cast<float>(get_noise_threshold());
  const auto max_pixel = static_cast<int>(std::max(params.min_pixel_difference * contrast, noise));
  const auto max_sum = static_cast<int>(
      4 * std::max(params.min_mean_difference * contrast, params.mean_noise_fraction * noise));
  const int step = after.step, channel_count = count_color_channels(after);
  const auto subtract = [&](int y, int index) {
    return after.row(y)[index] - before.row(y)[index];
  };
  for (int y = 0; y < after.height; ++y) {
    for (int x = 0; x < after.width; ++x) {
      for (int i = x * step; i < x * step + channel_count; ++i) {
        const int difference = subtract(y, i);
        if (std::abs(difference) > max_pixel) return true;
        if (x > 0 && y > 0 &&
            std::abs(difference + subtract(y, i - step) + subtract(y - 1, i) +
                     subtract(y - 1, i - step)) > max_sum)
          return true;
      }
    }
  }
  return false;
}

void ReferenceFrame::assign(const image::Image& frame) {
  const ptrdiff_t stride = ptrdiff_t{frame.width} * frame.step;
  storage_.clear();
  storage_.resize(static_cast<size_t>(stride) * frame.height);
  storage_.shrink_to_fit();
  image_ = {storage_.data(), frame.width, frame.height, frame.step, stride};
  copy_pixels(frame, get_image_box(frame));
}

/// Copies all of `source` to `box`.
void ReferenceFrame::copy_pixels(const image::Image& source, const Box& box) {
  uint8_t* target = storage_.data() + box.top * image_.stride + ptrdiff_t{box.left} * image_.step;
  for (int y = 0; y < source.height; ++y) {
    std::memcpy(target + y * image_.stride, source.row(y),
                static_cast<size_t>(source.width) * source.step);
  }
}

void ReferenceFrame::update(const FrameDifference& difference, std::span<const Box> frozen_boxes) {
  std::vector<std::pair<Box, ReferenceFrame>> patches;
  for (const Box& frozen_box : frozen_boxes) {
    if (!difference.get_changed_tiles().overlaps(frozen_box)) continue;
    const Box box = intersect_boxes(frozen_box, get_image_box(image_));
    patches.emplace_back(box, ReferenceFrame()).second.assign(image_.crop(box));
  }
  difference.get_changed_tiles().visit_runs(
      [&](const Box& run) { copy_pixels(difference.get_frame().crop(run), run); });
  for (const auto& [box, patch] : patches) copy_pixels(patch.image_, box);
}

int measure_contrast(const image::Image& image, const Box& box) {
  const image::Image crop = image.crop(box);
  int contrast = 0;
  for (int channel = 0; channel < count_color_channels(image); ++channel) {
    uint8_t low = 255, high = 0;
    for (int y = 0; y < crop.height; ++y) {
      for (int i = channel; i < crop.width * crop.step; i += crop.step)
        low = std::min(low, crop.row(y)[i]), high = std::max(high, crop.row(y)[i]);
    }
    contrast = std::max(contrast, high - low);
  }
  return contrast;
}

}  // namespace ocrfast::stream
