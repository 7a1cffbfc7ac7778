#include "image/rectification.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "core/cancellation.h"
#include "image/channel_selector.h"
#include "image/histogram.h"
#include "simd/isa.h"

namespace ocrfast::image {
namespace {

constexpr int kPhaseBits = 5, kPhaseCount = 1 << kPhaseBits;  // Subpixel positions.
constexpr int kWeightBits = 8;
constexpr int kChunkWidth = 64;  ///< Columns of the strip that share one gray copy of the source.

/// The four weights of Keys' cubic kernel, with a = -0.75, for each phase.
constexpr auto kCubicWeights = [] {
  std::array<std::array<int, 4>, kPhaseCount> table{};
  for (int phase = 0; phase < kPhaseCount; ++phase) {
    const double t = static_cast<double>(phase) / kPhaseCount, s = 1 - t;
    const auto to_fixed = [](double weight) {
      return static_cast<int>(weight * (1 << kWeightBits) + (weight < 0 ? -0.5 : 0.5));
    };
    const int before = to_fixed(-0.75 * t * s * s), after = to_fixed(-0.75 * s * t * t);
    const int near = to_fixed((1.25 * t - 2.25) * t * t + 1);
    table[phase] = {before, near, (1 << kWeightBits) - before - near - after, after};
  }
  return table;
}();

int select_path_channel(const Image& image, const LinePath& path) {
  if (image.step == 1) return simd::kMeanChannel;
  const auto get_pixel = [&](float along, float across) {
    const Point point = path.map_to_image(along - path.length / 2, across - path.height / 2);
    return image.row(std::clamp(static_cast<int>(point.y), 0, image.height - 1)) +
           ptrdiff_t{std::clamp(static_cast<int>(point.x), 0, image.width - 1)} * image.step;
  };
  const float gradient_step = std::max(1.0f, path.height / 8);
  ChannelSelector selector;
  const Box box{0, 0, static_cast<int>(path.length) + 1, static_cast<int>(path.height) + 1};
  sample_positions(box, 150, [&](float x, float y) {
    selector.add_gradient(get_pixel(x, y), get_pixel(x + gradient_step, y));
  });
  return selector.select_channel();
}

/// Copies `box` in gray. Pixels outside the image repeat its border.
void copy_gray_window(const Image& image, int channel, const Box& box,
                      std::vector<uint8_t>& window) {
  const auto convert_to_gray = simd::get_kernels<simd::PixelKernels>().convert_to_gray;
  const int width = box.width();
  const int first = std::clamp(box.left, 0, image.width - 1);
  const int count = std::clamp(box.right, first + 1, image.width) - first;
  const int offset = std::clamp(first - box.left, 0, width - count);
  window.resize(static_cast<size_t>(width) * box.height());
  for (int y = box.top; y < box.bottom; ++y) {
    uint8_t* row = &window[static_cast<size_t>(y - box.top) * width];
    const uint8_t* source = image.row(std::clamp(y, 0, image.height - 1));
    convert_to_gray(source + ptrdiff_t{first} * image.step, image.step, channel, count,
                    row + offset);
    std::fill(row, row + offset, row[offset]);
    std::fill(row + offset + count, row + width, row[offset + count - 1]);
  }
}

/// `x` and `y` are in units of a phase.
template <bool kBicubic>
uint8_t interpolate_pixel(const uint8_t* window, ptrdiff_t stride, int x, int y) {
  const uint8_t* pixel = window + (y >> kPhaseBits) * stride + (x >> kPhaseBits);
  const int x_phase = x & (kPhaseCount - 1), y_phase = y & (kPhaseCount - 1);
  if constexpr (kBicubic) {
    const std::array<int, 4>& weights = kCubicWeights[x_phase];
    int sum = 1 << (2 * kWeightBits - 1);
    for (int i = 0; i < 4; ++i) {
      const uint8_t* row = pixel + (i - 1) * stride;
      sum += kCubicWeights[y_phase][i] * (weights[0] * row[-1] + weights[1] * row[0] +
                                          weights[2] * row[1] + weights[3] * row[2]);
    }
    return static_cast<uint8_t>(std::clamp(sum >> (2 * kWeightBits), 0, 255));
  }
  const auto blend = [](int a, int b, int phase) { return a * kPhaseCount + (b - a) * phase; };
  const int sum = blend(blend(pixel[0], pixel[1], x_phase),
                        blend(pixel[stride], pixel[stride + 1], x_phase), y_phase);
  return static_cast<uint8_t>((sum + kPhaseCount * kPhaseCount / 2) >> (2 * kPhaseBits));
}

template <bool kBicubic>
void sample_strip(const Image& image, int channel, const LinePath& path, Plane& strip) {
  constexpr int kExtraBits = 10;  // Of a position, so that adding steps loses no phase.
  constexpr float kUnit = 1 << (kPhaseBits + kExtraBits);
  const int width = strip.width(), height = strip.height();
  const float half_height = static_cast<float>(height - 1) / 2;
  std::vector<uint8_t> window;
  for (int left = 0; left < width; left += kChunkWidth) {
    const int count = std::min(kChunkWidth, width - left);
    throw_if_cancelled();
    std::array<Point, kChunkWidth> tops, steps;
    Box box;
    for (int i = 0; i < count; ++i) {
      const auto [center, step] =
          path.compute_column(static_cast<float>(2 * (left + i) + 1 - width) / 2);
      steps[i] = step;
      for (float across : {half_height, -half_height}) {
        // Interpolation addresses the centers of pixels.
        tops[i] = {center.x + across * step.x - 0.5f, center.y + across * step.y - 0.5f};
        const auto x = static_cast<int>(tops[i].x), y = static_cast<int>(tops[i].y);
        box.include({x - 3, y - 3, x + 5, y + 5});
      }
    }
    copy_gray_window(image, channel, box, window);
    for (int i = 0; i < count; ++i) {
      const auto to_fixed = [](float value) { return static_cast<int64_t>(value * kUnit); };
      const int64_t x_step = to_fixed(steps[i].x), y_step = to_fixed(steps[i].y);
      int64_t x = to_fixed(tops[i].x - static_cast<float>(box.left)) + (1 << kExtraBits) / 2;
      int64_t y = to_fixed(tops[i].y - static_cast<float>(box.top)) + (1 << kExtraBits) / 2;
      uint8_t* output = strip.row(0) + left + i;
      const uint8_t* const source = window.data();
      const ptrdiff_t source_stride = box.width(), output_stride = strip.stride();
      for (int row = 0; row < height; ++row, x += x_step, y += y_step) {
        output[row * output_stride] =
            interpolate_pixel<kBicubic>(source, source_stride, static_cast<int>(x >> kExtraBits),
                                        static_cast<int>(y >> kExtraBits));
      }
    }
  }
}

/// Returns how far the strokes of `strip` move to the right per row, in the least-squares sense.
float estimate_shear(const Plane& strip, float text_height) {
  const int step = std::max(1, static_cast<int>(text_height / 16));
  const int top = std::max(static_cast<int>((strip.height() - 0.8f * text_height) / 2), step);
  // Whole edges count, so the estimate is iterated to reduce the bias toward 0.
  float shear = 0;
  for (int iteration = 0; iteration < 2; ++iteration) {
    float covariance = 0, variance = 1;
    for (int y = top; y < strip.height() - top; y += 2 * step) {
      const uint8_t *upper = strip.row(y - step), *row = strip.row(y), *lower = strip.row(y + step);
      for (int x = step; x < strip.width() - step; x += step) {
        const auto dx = static_cast<float>(row[x + step] - row[x - step]);
        const auto dy = static_cast<float>(lower[x] - upper[x]);
        if (std::abs(dy + shear * dx) > 0.6f * std::abs(dx)) continue;
        covariance += dx * dy, variance += dx * dx;
      }
    }
    shear = -covariance / variance;
  }
  return shear;
}

}  // namespace

void rectify_line(const Image& image, LinePath path, LineImage& line,
                  const RectificationParams& params) {
  const int half_width = static_cast<int>(path.length / 2 + params.end_margin * path.height) + 2;
  const int half_height = static_cast<int>((0.5f + params.vertical_margin) * path.height) + 1;
  const int center_x = static_cast<int>(std::lround(path.center.x));
  const int center_y = static_cast<int>(std::lround(path.center.y));
  path.center = {static_cast<float>(center_x), static_cast<float>(center_y)};
  const float rise = std::min(std::abs(path.direction.x), std::abs(path.direction.y)) * path.length;
  const bool is_aligned =
      rise < params.max_horizontal_rise * path.height && path.bend == decltype(path.bend){};
  if (is_aligned) {
    constexpr std::array<Point, 4> kDirections{{{1, 0}, {0, -1}, {-1, 0}, {0, 1}}};
    path.direction = kDirections[find_upright_turns(path.direction)];
    path.taper = 0;
  }
  line.region = {{center_x - half_width, center_y - half_height, center_x + half_width,
                  center_y + half_height},
                 0,
                 path.height};
  line.pixels.resize(2 * half_width, 2 * half_height);
  const int channel = select_path_channel(image, path);
  const auto sample = path.height < params.max_bicubic_height && !is_aligned ? sample_strip<true>
                                                                             : sample_strip<false>;
  sample(image, channel, path, line.pixels);
  // In perspective the baseline slopes, but the strokes may stay vertical in the image.
  if (std::abs(path.direction.y) < std::abs(path.direction.x) &&
      std::abs(path.direction.y) > params.min_shear * std::abs(path.direction.x)) {
    const float vertical_shear = path.direction.y / path.direction.x;
    const float shear = estimate_shear(line.pixels, path.height);
    if (shear * vertical_shear > 0 && std::abs(shear) > params.min_shear) {
      path.shear = std::abs(shear) < std::abs(vertical_shear) ? shear : vertical_shear;
      sample(image, channel, path, line.pixels);
    }
  }
  fill_margins_with_background(line.pixels);
  line.path = path;
}

}  // namespace ocrfast::image
