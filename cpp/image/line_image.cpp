#include "image/line_image.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/cancellation.h"
#include "image/channel_selector.h"
#include "image/histogram.h"
#include "simd/isa.h"
#include "simd/kernels/pixels.h"
#include "simd/prefetch.h"

namespace ocrfast::image {
namespace {

/// A line's rows are too far apart in memory for the hardware prefetcher.
constexpr int kPrefetchRowCount = 8;

/// A line with fewer rows is sheared in quarter pixels, because whole-pixel steps would
/// distort small type.
constexpr int kMinWholePixelShearHeight = 36;

/// In rows per column. A smaller slope leaves no visible slant.
constexpr float kMinDeslantSlope = 0.04f;

/// Returns the color channel with the most gradient energy in `region`, or kMeanChannel.
int select_channel(const Image& image, const TextRegion& region) {
  if (image.step == 1) return simd::kMeanChannel;
  const int gradient_step = std::max(1, region.box.height() / 16);
  ChannelSelector selector;
  Box box = region.box;
  box.left += gradient_step;
  sample_positions(box, std::clamp(box.width(), 150, 500), [&](int x, int y) {
    y += static_cast<int>(region.slope * static_cast<float>(x - region.box.left));
    const uint8_t* pixel = image.row(std::clamp(y, 0, image.height - 1)) + x * image.step;
    selector.add_gradient(pixel, pixel - gradient_step * image.step);
  });
  return selector.select_channel();
}

/// Copies `region` in runs of columns that share a vertical offset. Rows outside the image repeat
/// its first or last row.
void shear_region(const Image& image, const TextRegion& region, int channel, Plane& output) {
  const auto convert_to_gray = simd::get_kernels<simd::PixelKernels>().convert_to_gray;
  const int width = region.box.width(), height = region.box.height();
  output.resize(width, height);
  const int steps_per_row = height < kMinWholePixelShearHeight ? 4 : 1;
  const auto compute_offset = [&](int x) {
    return static_cast<int>(
        std::floor(region.slope * static_cast<float>(x * steps_per_row) + 0.5f));
  };
  const float columns_per_step =
      1 / std::max(std::abs(region.slope) * static_cast<float>(steps_per_row), 1e-6f);
  const int run_width = std::clamp(static_cast<int>(columns_per_step), std::min(2, width), width);
  for (int left = 0; left < width; left += run_width) {
    const int count = std::min(run_width, width - left);
    const int offset = compute_offset(left + count / 2);
    const int quarters = offset & (steps_per_row - 1);
    const int top = region.box.top + (offset - quarters) / steps_per_row;
    // A whole vector is faster than fewer pixels. The next run or the margin absorbs the excess.
    const int converted_count =
        std::min(std::max(count, simd::kGrayVectorWidth), image.width - region.box.left - left);
    for (int y = 0; y < height + (quarters > 0); ++y) {
      throw_if_cancelled(y, 128);
      const uint8_t* source = image.row(std::clamp(top + y, 0, image.height - 1));
      source += ptrdiff_t{region.box.left + left} * image.step;
      for (int x = 0; x < converted_count * image.step + 63; x += 64) {
        simd::prefetch(source, kPrefetchRowCount * image.stride + x);
      }
      convert_to_gray(source, image.step, channel, converted_count, output.row(y) + left);
    }
    for (int y = 0; y < height && quarters > 0; ++y) {
      uint8_t* row = output.row(y) + left;
      const uint8_t* next_row = output.row(y + 1) + left;
      for (int x = 0; x < count; ++x) {
        row[x] = static_cast<uint8_t>((row[x] * (4 - quarters) + next_row[x] * quarters + 2) / 4);
      }
    }
  }
}

/// A vertical shear leaves the characters of a rotated line slanted; this horizontal shear, in
/// eighths of a pixel, completes the rotation.
void deslant_plane(Plane& plane, float slope) {
  if (std::abs(slope) < kMinDeslantSlope) return;
  simd::Buffer<uint8_t> slanted_row(plane.stride());
  for (int y = 0; y < plane.height(); ++y) {
    const float x_offset = std::clamp(slope * static_cast<float>(plane.height() / 2 - y),
                                      1.0f - Plane::kMargin, Plane::kMargin - 2.0f);
    const int eighths = static_cast<int>((x_offset + Plane::kMargin) * 8 + 0.5f);
    const int remainder = eighths % 8;
    uint8_t* row = plane.row(y);
    std::memcpy(slanted_row.data(), row - Plane::kMargin, slanted_row.size());
    const uint8_t* source = &slanted_row[eighths / 8];
    for (int x = 0, width = plane.width(); x < width; ++x) {
      row[x] =
          static_cast<uint8_t>((source[x] * (8 - remainder) + source[x + 1] * remainder + 4) / 8);
    }
  }
}

}  // namespace

void fill_margins_with_background(Plane& plane) {
  const int width = plane.width(), height = plane.height();
  const int end_width = std::min(width, 2 * height);
  const auto compute_median = [&](int left, int right) {
    return Histogram(plane, {left, 0, right, height}, 150).compute_quantile(0.5f);
  };
  plane.fill_margins(compute_median(0, end_width), compute_median(0, width),
                     compute_median(width - end_width, width));
}

void crop_line(const Image& image, const TextRegion& region, LineImage& line) {
  line.region = region;
  line.path.reset();
  shear_region(image, region, select_channel(image, region), line.pixels);
  fill_margins_with_background(line.pixels);
  deslant_plane(line.pixels, region.slope);
}

void deskew_line(LineImage& line, float slope) {
  const Plane skewed = std::move(line.pixels);
  const int width = skewed.width(), height = skewed.height();
  const int y_offset = static_cast<int>(std::lround(slope * static_cast<float>(width) / 2));
  const Image with_margins{skewed.row(-1), width, height + 2, 1, skewed.stride()};
  shear_region(with_margins, {{0, 1 - y_offset, width, 1 - y_offset + height}, slope}, 0,
               line.pixels);
  fill_margins_with_background(line.pixels);
  deslant_plane(line.pixels, slope);
  line.region.box.top -= y_offset;
  line.region.box.bottom -= y_offset;
  line.region.slope += slope;
}

}  // namespace ocrfast::image
