// Glyph crops of any size: their statistics, and resampling to a square canvas.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace ocrfast::match {

/// Contiguous rows of gray values. May be empty.
struct Crop {
  const uint8_t* pixels;
  int height, width;

  const uint8_t* row(int y) const { return pixels + static_cast<size_t>(y) * width; }
  size_t area() const { return static_cast<size_t>(height) * width; }
};

/// Returns views of concatenated crops, given a (height, width) pair for each in `sizes`. Throws
/// std::invalid_argument unless the areas sum to `pixels.size()`.
std::vector<Crop> split_crops(std::span<const uint8_t> pixels, std::span<const int32_t> sizes);

/// Every field is 0 for a crop with a side under 3 pixels.
struct CropStatistics {
  float area, mean, variance;
  float step_variance;   ///< Half the mean squared difference of adjacent pixels.
  float noise_variance;  ///< White noise variance; corners add a small bias (Immerkaer, 1996).
  float dark_value, light_value;  ///< Typical gray values below and above the midrange.
  float border_mean;              ///< The mean of the outermost pixels.
};

CropStatistics measure_crop(const Crop& crop);

struct CanvasParams {
  int side;  ///< The canvas width and height, in pixels.

  /// If set, the crop is centered and sampled at this many crop pixels per canvas pixel, or more if
  /// it would not fit. Otherwise the foreground is centered and scaled by its moments.
  std::optional<float> pitch;
  bool should_deslant;    ///< Also removes the slant, if `pitch` is unset.
  bool is_light_on_dark;  ///< The polarity of the crops.

  /// The background gray value of the batch of crops.
  float background;
  /// The foreground gray value of the batch, set under heavy noise. If unset, each crop is
  /// normalized by its own typical gray values, and clamped to them.
  std::optional<float> foreground;
  /// The contrast of the batch, in gray values. A crop with a much lower contrast is blank or
  /// solid, depending on its difference from `background`.
  float contrast;
};

/// Writes side x side values to `canvas`: 0 is background and 1 is foreground.
void draw_on_canvas(const Crop& crop, const CanvasParams& params, float* canvas);

}  // namespace ocrfast::match
