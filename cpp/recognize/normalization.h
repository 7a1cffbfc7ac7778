// Resamples a line to the size, contrast and polarity of the encoder's input.
#pragma once

#include <cstdint>

#include "image/image.h"
#include "nn/line_encoder.h"
#include "recognize/line_metrics.h"
#include "simd/aligned.h"

namespace ocrfast::recognize {

/// The rows of a normalized line to which `LineMetrics::top` and `baseline` are mapped.
constexpr int kTopRow = 5, kBaselineRow = 23;

struct NormalizedLine {
  /// `width` columns of nn::kLineHeight values each: 0 is background, 127 is foreground.
  simd::Buffer<uint8_t> columns;
  int width = 0;  ///< A multiple of nn::kFrameWidth.

  float origin = 0;             ///< The line image's x of the left edge.
  float pixels_per_column = 1;  ///< Line image pixels per column.

  /// The typical gray value behind the text, and the most extreme one in it, in the line image.
  int background = 0, foreground = 0;

  float to_line_x(float column) const { return origin + column * pixels_per_column; }
};

/// Returns the frame of `target` at the position of `frame` of `source`, both of one line image.
inline float convert_frame(float frame, const NormalizedLine& source,
                           const NormalizedLine& target) {
  // The receptive field of a frame is centered on its second column.
  const float x = source.to_line_x(frame * nn::kFrameWidth + 1);
  return ((x - target.origin) / target.pixels_per_column - 1) / nn::kFrameWidth;
}

/// An encoder is trained on the output of these values.
struct NormalizationParams {
  int padding_columns = 5;  ///< At each end, so that the outer characters have their own frames.
  int contrast_sample_count = 300;    ///< Pixels sampled for the two quantiles.
  float zero_quantile = 0.08f;        ///< Of the gray values; it is mapped to 0.
  float background_quantile = 0.35f;  ///< Of the gray values; it is reported as `background`.
  int min_contrast = 8;               ///< Gray values between those mapped to 0 and to 127.
  int max_faint_rule_value = 16;      ///< A vertical rule is erased above this normalized value.
  int max_rule_width = 8;             ///< In columns.
};

/// Throws std::invalid_argument unless a caller's `metrics` and `x_scale` suit `normalize_line`.
void validate_normalization_input(const image::Plane& pixels, const LineMetrics& metrics,
                                  float x_scale);

/// Resamples the text that `metrics` describes into `line`, widened by `x_scale`, and erases
/// vertical rules. `metrics` must have a positive width and height, and columns inside `pixels`.
void normalize_line(const image::Plane& pixels, const LineMetrics& metrics, float x_scale,
                    NormalizedLine& line, const NormalizationParams& params = {});

}  // namespace ocrfast::recognize
