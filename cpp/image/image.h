// Non-owning image views, their rotation and downscaling, and an owning padded grayscale plane.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/geometry.h"
#include "simd/aligned.h"

namespace ocrfast::image {

/// A view of rows of adjacent pixels.
struct Image {
  const uint8_t* data = nullptr;
  int width = 0, height = 0;
  /// Bytes per pixel: 1 for grayscale; 3 or 4 for three color channels in any order. A fourth byte
  /// is ignored.
  int step = 1;
  /// Bytes from one row to the next. May be negative.
  ptrdiff_t stride = 0;

  const uint8_t* row(int y) const { return data + y * stride; }

  /// Returns the mean of a pixel's color channels. Coordinates are clamped to the image.
  int get_gray_value(int x, int y) const {
    const uint8_t* pixel =
        row(std::clamp(y, 0, height - 1)) + ptrdiff_t{std::clamp(x, 0, width - 1)} * step;
    return step == 1 ? pixel[0] : (pixel[0] + pixel[1] + pixel[2]) / 3;
  }

  /// Returns a view of `box`, which must lie within the image.
  Image crop(const Box& box) const {
    return {row(box.top) + ptrdiff_t{box.left} * step, box.width(), box.height(), step, stride};
  }
};

/// A view of pixels with arbitrary strides, in bytes. `channels` is 1, 3 or 4.
struct StridedImage {
  const uint8_t* data;
  int width, height, channels;
  ptrdiff_t x_stride, y_stride, channel_stride;
};

/// Returns a view of the same pixels if they are adjacent within each row, or else of a copy in
/// `storage`. The order of the color channels may be reversed.
Image pack_image(const StridedImage& image, simd::Buffer<uint8_t>& storage);

/// Returns a copy in `storage`, rotated clockwise by `quarter_turns` (1 to 3) times 90 degrees.
Image rotate_image(const Image& image, int quarter_turns, simd::Buffer<uint8_t>& storage);

/// Returns a grayscale copy in `storage`, rotated clockwise by 90 degrees. It uses the SIMD
/// transposition, and is therefore much faster than `rotate_image`.
Image rotate_to_grayscale(const Image& image, simd::Buffer<uint8_t>& storage);

/// Returns a copy in `storage` of half the width and height, rounded down (a 2x2 box filter).
Image downscale_by_two(const Image& image, simd::Buffer<uint8_t>& storage);

/// Grayscale pixels inside a margin, so that kernels need no border handling: one row above and
/// below, kMargin columns to the left, and at least kMargin past the next multiple of 64 to the
/// right.
class Plane {
 public:
  static constexpr int kMargin = 64;

  /// Leaves the pixels uninitialized.
  void resize(int width, int height) {
    width_ = width;
    height_ = height;
    stride_ = simd::round_up(width, 64) + 2 * kMargin;
    pixels_.clear();
    pixels_.resize(static_cast<size_t>(stride_) * (height + 2));
  }

  int width() const { return width_; }
  int height() const { return height_; }
  ptrdiff_t stride() const { return stride_; }
  size_t capacity() const { return pixels_.capacity(); }
  uint8_t* row(int y) { return pixels_.data() + (y + 1) * stride_ + kMargin; }
  const uint8_t* row(int y) const { return pixels_.data() + (y + 1) * stride_ + kMargin; }

  /// Sets each margin to a gray value. The corners belong to the left and right margins.
  void fill_margins(uint8_t left, uint8_t above_and_below, uint8_t right);

 private:
  simd::Buffer<uint8_t> pixels_;
  int width_ = 0, height_ = 0;
  ptrdiff_t stride_ = 0;
};

}  // namespace ocrfast::image
