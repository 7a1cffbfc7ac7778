#include "image/image.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/cancellation.h"
#include "simd/isa.h"
#include "simd/kernels/pixels.h"

namespace ocrfast::image {
namespace {

template <int kStep>
Image copy_pixels(const StridedImage& image, simd::Buffer<uint8_t>& storage) {
  const ptrdiff_t stride = ptrdiff_t{image.width} * kStep;
  storage.resize(stride * image.height);
  // Tiling keeps a transposed source in the cache.
  constexpr int kTile = 64;
  const StridedImage source = image;
  for (int top = 0; top < source.height; top += kTile) {
    throw_if_cancelled();
    for (int left = 0; left < source.width; left += kTile) {
      const int count = std::min(kTile, source.width - left);
      for (int y = top; y < std::min(top + kTile, source.height); ++y) {
        const uint8_t* pixel = source.data + y * source.y_stride + left * source.x_stride;
        uint8_t* destination = storage.data() + y * stride + ptrdiff_t{left} * kStep;
        if (kStep > 1 && source.channel_stride == 1) {
          for (int x = 0; x < count; ++x)
            std::memcpy(destination + x * kStep, pixel + x * source.x_stride, kStep);
          continue;
        }
        for (int c = 0; c < kStep; ++c, pixel += source.channel_stride) {
          for (int x = 0; x < count; ++x) destination[x * kStep + c] = pixel[x * source.x_stride];
        }
      }
    }
  }
  return {storage.data(), source.width, source.height, kStep, stride};
}

Image copy_pixels(const StridedImage& image, simd::Buffer<uint8_t>& storage) {
  return image.channels == 1 ? copy_pixels<1>(image, storage) : copy_pixels<3>(image, storage);
}

}  // namespace

Image pack_image(const StridedImage& image, simd::Buffer<uint8_t>& storage) {
  const bool is_packed_gray = image.channels == 1 && image.x_stride == 1;
  const bool is_packed_color = image.channels > 1 && (image.x_stride == 3 || image.x_stride == 4) &&
                               (image.channel_stride == 1 || image.channel_stride == -1);
  if (!is_packed_gray && !is_packed_color) return copy_pixels(image, storage);
  const uint8_t* first = is_packed_color && image.channel_stride < 0 ? image.data - 2 : image.data;
  return {first, image.width, image.height, static_cast<int>(image.x_stride), image.y_stride};
}

Image rotate_image(const Image& image, int quarter_turns, simd::Buffer<uint8_t>& storage) {
  StridedImage view{image.data, image.width, image.height, image.step, image.step, image.stride, 1};
  for (int turn = 0; turn < quarter_turns; ++turn) {
    view.data += (view.height - 1) * view.y_stride;
    std::swap(view.width, view.height);
    view.x_stride = -std::exchange(view.y_stride, view.x_stride);
  }
  return copy_pixels(view, storage);
}

Image rotate_to_grayscale(const Image& image, simd::Buffer<uint8_t>& storage) {
  const simd::PixelKernels& pixels = simd::get_kernels<simd::PixelKernels>();
  const ptrdiff_t stride = simd::round_up(image.height, simd::kLineHeight),
                  width = simd::round_up(image.width, 64);
  storage.resize(stride * image.width);
  simd::Buffer<uint8_t> rows, columns(width * simd::kLineHeight);
  rows.assign(columns.size(), 0);
  for (int left = 0; left < image.height; left += simd::kLineHeight) {
    throw_if_cancelled();
    for (int x = left; x < std::min(left + simd::kLineHeight, image.height); ++x) {
      pixels.convert_to_gray(image.row(image.height - 1 - x), image.step, simd::kMeanChannel,
                             image.width, &rows[(x - left) * width]);
    }
    pixels.transpose_to_columns(rows.data(), width, static_cast<int>(width / 64), columns.data());
    for (ptrdiff_t y = 0; y < image.width; ++y)
      std::memcpy(&storage[y * stride + left], &columns[y * simd::kLineHeight], simd::kLineHeight);
  }
  return {storage.data(), image.height, image.width, 1, stride};
}

Image downscale_by_two(const Image& image, simd::Buffer<uint8_t>& storage) {
  const int width = image.width / 2, height = image.height / 2;
  const ptrdiff_t stride = ptrdiff_t{width} * image.step;
  storage.resize(stride * height);
  const auto downscale_rows = simd::get_kernels<simd::PixelKernels>().downscale_by_two;
  for (int y = 0; y < height && width > 0; ++y) {
    throw_if_cancelled(y, 64);
    downscale_rows(image.row(2 * y), image.row(2 * y + 1), image.step, width,
                   storage.data() + y * stride);
  }
  return {storage.data(), width, height, image.step, stride};
}

void Plane::fill_margins(uint8_t left, uint8_t above_and_below, uint8_t right) {
  for (int y : {-1, height_}) std::memset(row(y), above_and_below, width_);
  for (int y = -1; y <= height_; ++y) {
    std::memset(row(y) - kMargin, left, kMargin);
    std::memset(row(y) + width_, right, stride_ - kMargin - width_);
  }
}

}  // namespace ocrfast::image
