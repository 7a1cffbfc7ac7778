#include "match/glyph_crops.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <string>

namespace ocrfast::match {
namespace {

struct GrayRange {
  float dark_value, light_value;
};

/// Uses a quantile of each half of the range, not the extremes, so that a slightly noisy
/// background still maps to 0.
GrayRange estimate_gray_range(const Crop& crop) {
  std::array<size_t, 256> counts{};
  for (size_t i = 0; i < crop.area(); ++i) ++counts[crop.pixels[i]];
  int low = 0, high = 255;
  while (!counts[low]) ++low;
  while (!counts[high]) --high;
  const auto find_tercile = [&](int from, int direction) {
    const int half = (high - low) / 2;
    size_t total = 0, cumulative = 0;
    for (int i = 0; i <= half; ++i) total += counts[from + i * direction];
    while ((cumulative += counts[from]) * 3 < total) from += direction;
    return static_cast<float>(from);
  };
  return {find_tercile(low, 1), find_tercile(high, -1)};
}

std::vector<float> normalize_contrast(const Crop& crop, const CanvasParams& params) {
  std::vector<float> values(crop.pixels, crop.pixels + crop.area());
  if (params.foreground) {
    const float gain = 1 / (*params.foreground - params.background);
    for (float& value : values) value = (value - params.background) * gain;
    return values;
  }
  const auto [dark_value, light_value] = estimate_gray_range(crop);
  const bool is_uniform = light_value - dark_value < std::max(0.3f * params.contrast, 1.0f);
  const float background = is_uniform                ? params.background
                           : params.is_light_on_dark ? dark_value
                                                     : light_value;
  const float gain = (params.is_light_on_dark ? 1 : -1) /
                     (is_uniform ? std::max(params.contrast, 1.0f) : light_value - dark_value);
  for (float& value : values) value = std::min(std::max((value - background) * gain, 0.0f), 1.0f);
  return values;
}

/// The crop coordinates of the canvas center, the crop pixels per canvas pixel, and the shear.
struct CanvasTransform {
  float x, y, x_pitch, y_pitch, slant;
};

CanvasTransform compute_centered_transform(const Crop& crop, const CanvasParams& params) {
  const auto height = static_cast<float>(crop.height), width = static_cast<float>(crop.width);
  const float pitch = std::max(params.pitch.value_or(0.0f),
                               std::max(height, width) / static_cast<float>(params.side));
  return {width / 2, height / 2, pitch, pitch, 0};
}

/// Moment normalization with an adaptive aspect ratio (Liu, Nakashima, Sako and Fujisawa, 2004).
CanvasTransform compute_moment_transform(const Crop& crop, const CanvasParams& params,
                                         const std::vector<float>& foreground) {
  double mass = 0, mx = 0, my = 0, xx = 0, xy = 0, yy = 0;
  for (int y = 0; y < crop.height; ++y) {
    double row_mass = 0, row_x = 0;
    const float* const row = &foreground[static_cast<size_t>(y) * crop.width];
    for (int x = 0; x < crop.width; ++x) {
      if (row[x] <= 0.25f && !params.foreground) continue;
      const double moment = static_cast<double>(row[x]) * x;
      row_mass += row[x], row_x += moment, xx += moment * x;
    }
    mass += row_mass, mx += row_x, my += row_mass * y, xy += row_x * y, yy += row_mass * y * y;
  }
  if (mass < 0.5) return compute_centered_transform(crop, params);
  mx /= mass, my /= mass;
  constexpr double kPixelVariance = 1.0 / 12;  // The variance of a uniform unit interval.
  xx = xx / mass - mx * mx + kPixelVariance, yy = yy / mass - my * my + kPixelVariance,
  xy = xy / mass - mx * my;
  if (!(xx > 0 && xx * yy > xy * xy))
    return compute_centered_transform(crop, params);  // Noise dominates.
  const double slant = params.should_deslant ? std::clamp(xy / yy, -1.0, 1.0) : 0;
  xx += slant * (slant * yy - 2 * xy);
  constexpr double kDeviationsPerCanvas = 4.6;  // Standard deviations.
  const double width = kDeviationsPerCanvas * std::sqrt(xx),
               height = kDeviationsPerCanvas * std::sqrt(yy);
  const double longer = std::max(width, height);
  const auto compute_pitch = [&](double extent) {
    return static_cast<float>(extent / std::cbrt(extent / longer) / params.side);
  };
  return {static_cast<float>(mx + 0.5), static_cast<float>(my + 0.5), compute_pitch(width),
          compute_pitch(height), static_cast<float>(slant)};
}

/// Calls `visit(i, weight)` for the pixels in 0..count that overlap a window of width max(pitch,
/// 1): a box filter when downscaling, and linear interpolation when upscaling.
template <class Visitor>
void visit_window(float center, float pitch, int count, Visitor visit) {
  const float span = std::max(pitch, 1.0f), gain = 1 / span;
  const float from = std::max(center - span / 2, 0.0f);
  const float to = std::min(center + span / 2, static_cast<float>(count));
  if (!(from < to)) return;
  for (int i = static_cast<int>(from); static_cast<float>(i) < to; ++i) {
    visit(i,
          (std::min(static_cast<float>(i + 1), to) - std::max(static_cast<float>(i), from)) * gain);
  }
}

}  // namespace

std::vector<Crop> split_crops(std::span<const uint8_t> pixels, std::span<const int32_t> sizes) {
  constexpr int kMaxSide = 1 << 20;
  std::vector<Crop> crops;
  for (size_t i = 0; i + 1 < sizes.size(); i += 2) {
    const Crop crop{pixels.data(), sizes[i], sizes[i + 1]};
    if (std::min(crop.height, crop.width) < 0 || std::max(crop.height, crop.width) > kMaxSide ||
        crop.area() > pixels.size()) {
      throw std::invalid_argument("sizes[" + std::to_string(i / 2) + "] is (" +
                                  std::to_string(crop.height) + ", " + std::to_string(crop.width) +
                                  "), which is out of range for the remaining " +
                                  std::to_string(pixels.size()) + " pixels");
    }
    pixels = pixels.subspan(crop.area());
    crops.push_back(crop);
  }
  if (!pixels.empty())
    throw std::invalid_argument("pixels has " + std::to_string(pixels.size()) +
                                " more elements than sizes describes");
  return crops;
}

CropStatistics measure_crop(const Crop& crop) {
  if (crop.height < 3 || crop.width < 3) return {};
  const int last = crop.width - 1;
  int64_t sum = 0, squares = 0, squared_steps = 0, squared_noise = 0, border_sum = 0;
  for (int y = 0; y < crop.height; ++y) {
    const uint8_t* const row = crop.row(y);
    const int64_t previous_sum = sum;
    for (int x = 0; x <= last; ++x) sum += row[x], squares += row[x] * row[x];
    if (y == 0 || y == crop.height - 1) {
      border_sum += sum - previous_sum;
      continue;
    }
    border_sum += row[0] + row[last];
    const uint8_t *const above = crop.row(y - 1), *const below = crop.row(y + 1);
    const auto compute_second_derivative = [&](int x) { return above[x] - 2 * row[x] + below[x]; };
    for (int x = 1; x < last; ++x) {
      const int difference = row[x] - above[x], noise_response = compute_second_derivative(x - 1) -
                                                                 2 * compute_second_derivative(x) +
                                                                 compute_second_derivative(x + 1);
      squared_steps += difference * difference, squared_noise += noise_response * noise_response;
    }
  }
  const auto area = static_cast<double>(crop.area());
  const double inner = (crop.height - 2.0) * (crop.width - 2.0);
  const auto divide = [](int64_t total, double count) {
    return static_cast<float>(static_cast<double>(total) / count);
  };
  const float mean = divide(sum, area);
  const auto [dark_value, light_value] = estimate_gray_range(crop);
  return {static_cast<float>(area),
          mean,
          divide(squares, area) - mean * mean,
          divide(squared_steps, 2 * inner),
          divide(squared_noise, 36 * inner),
          dark_value,
          light_value,
          divide(border_sum, area - inner)};
}

void draw_on_canvas(const Crop& crop, const CanvasParams& params, float* canvas) {
  const size_t side = params.side;
  std::fill_n(canvas, side * side, 0.0f);
  if (crop.area() == 0) return;
  const std::vector<float> foreground = normalize_contrast(crop, params);
  const CanvasTransform transform = params.pitch
                                        ? compute_centered_transform(crop, params)
                                        : compute_moment_transform(crop, params, foreground);
  const auto get_center_offset = [&](size_t i) {
    return static_cast<float>(i) - static_cast<float>(side - 1) / 2;
  };

  std::vector<float> resampled_rows(crop.height * side);
  for (int y = 0; y < crop.height; ++y) {
    const float* const row = &foreground[static_cast<size_t>(y) * crop.width];
    const float center =
        transform.x + transform.slant * (static_cast<float>(y) + 0.5f - transform.y);
    for (size_t i = 0; i < side; ++i) {
      float sum = 0;
      visit_window(center + get_center_offset(i) * transform.x_pitch, transform.x_pitch, crop.width,
                   [&](int x, float weight) { sum += weight * row[x]; });
      resampled_rows[y * side + i] = sum;
    }
  }
  for (size_t j = 0; j < side; ++j, canvas += side) {
    visit_window(transform.y + get_center_offset(j) * transform.y_pitch, transform.y_pitch,
                 crop.height, [&](int y, float weight) {
                   for (size_t i = 0; i < side; ++i)
                     canvas[i] += weight * resampled_rows[y * side + i];
                 });
  }
}

}  // namespace ocrfast::match
