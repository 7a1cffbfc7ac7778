#include "recognize/normalization.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "image/histogram.h"
#include "simd/isa.h"
#include "simd/kernels/pixels.h"

namespace ocrfast::recognize {
namespace {

using nn::kLineHeight;

/// The fixed-point weights that resample one axis: a box filter when downscaling, and linear
/// interpolation when upscaling. Input indices are clamped to `first_input` to `last_input`.
struct ResamplingFilter {
  int tap_count;
  std::vector<int32_t> first_inputs;  ///< Per output.
  std::vector<uint16_t> weights;      ///< [output][tap]

  ResamplingFilter(float origin, float inputs_per_output, int output_count, int first_input,
                   int last_input)
      : first_inputs(output_count) {
    constexpr int kWeightSum = simd::kBlendWeightSum;
    const float support = std::max(inputs_per_output, 1.0f), gain = kWeightSum / support;
    tap_count = std::min(static_cast<int>(std::ceil(support)) + 1, last_input - first_input + 1);
    weights.resize(static_cast<size_t>(output_count) * tap_count);
    uint16_t* weight = weights.data();
    for (int i = 0; i < output_count; ++i) {
      const double start = origin + (i + 0.5) * inputs_per_output - support / 2;
      first_inputs[i] =
          std::clamp(static_cast<int>(start + 1) - 1, first_input, last_input - tap_count + 1);
      const auto first_overlap = static_cast<float>(first_inputs[i] + 1 - start);
      int previous_sum = 0;
      for (int tap = 0; tap < tap_count - 1; ++tap) {
        const float exact_sum = (first_overlap + static_cast<float>(tap)) * gain + 0.5f;
        const int sum = static_cast<int>(std::clamp<float>(exact_sum, 0, kWeightSum));
        *weight++ = static_cast<uint16_t>(sum - previous_sum);
        previous_sum = sum;
      }
      *weight++ = static_cast<uint16_t>(kWeightSum - previous_sum);
    }
  }
};

uint8_t* get_column(NormalizedLine& line, int x) {
  return &line.columns[static_cast<size_t>(x) * kLineHeight];
}

void normalize_contrast(NormalizedLine& line, bool is_light_on_dark,
                        const NormalizationParams& params) {
  // After an XOR with this mask, the foreground is the higher value.
  const uint8_t mask = is_light_on_dark ? 0 : 255;
  uint8_t row_maxima[kLineHeight] = {};
  for (int x = 0; x < line.width; ++x) {
    const uint8_t* column = get_column(line, x);
    for (int y = 0; y < kLineHeight; ++y) {
      row_maxima[y] = std::max<uint8_t>(row_maxima[y], column[y] ^ mask);
    }
  }
  // Only the middle rows count, where no rule or adjacent line can have more contrast.
  const Box middle{0, kTopRow + 4, line.width, kBaselineRow - 1};
  image::Histogram histogram;
  image::sample_positions(middle, params.contrast_sample_count,
                          [&](int x, int y) { histogram.add(get_column(line, x)[y] ^ mask); });
  const int zero_value = std::min<int>(histogram.compute_quantile(params.zero_quantile), 254);
  const int max_value = *std::max_element(row_maxima + middle.top, row_maxima + middle.bottom);
  line.background = histogram.compute_quantile(params.background_quantile) ^ mask;
  line.foreground = std::min(std::max(max_value, zero_value + params.min_contrast), 255) ^ mask;
  simd::get_kernels<simd::PixelKernels>().normalize_contrast(
      line.columns.data(), line.columns.size(), zero_value ^ mask, line.foreground);
}

/// A few columns with uniform foreground from far above the text to far below it are a rule.
void erase_vertical_rules(NormalizedLine& line, const NormalizationParams& params) {
  constexpr int kFirstRow = 2, kLastRow = kLineHeight - 3;
  const auto get_rule_value = [&](int x) -> uint8_t {
    const uint8_t* column = get_column(line, x);
    const auto [low, high] = std::minmax(column[kFirstRow], column[kLastRow]);
    if (low <= params.max_faint_rule_value) return 0;
    const uint8_t value = *std::min_element(column + kFirstRow, column + kLastRow + 1);
    return high > value + value / 8 ? 0 : value;
  };
  for (int begin = 0, end; begin < line.width; begin = end + 1) {
    for (end = begin; end < line.width && get_rule_value(end);) ++end;
    for (int x = begin; x < end && end - begin <= params.max_rule_width; ++x) {
      const uint8_t value = get_rule_value(x);
      uint8_t* column = get_column(line, x);
      for (int y = 0; y < kLineHeight; ++y) column[y] -= std::min(column[y], value);
    }
  }
}

}  // namespace

void validate_normalization_input(const image::Plane& pixels, const LineMetrics& metrics,
                                  float x_scale) {
  using std::to_string;
  if (metrics.left < 0 || metrics.right <= metrics.left || metrics.right > pixels.width()) {
    throw std::invalid_argument("metrics.left is " + to_string(metrics.left) +
                                " and metrics.right is " + to_string(metrics.right) +
                                ", expected 0 <= left < right <= " + to_string(pixels.width()));
  }
  if (!(metrics.height() >= 1 && metrics.top > -1e5f && metrics.baseline < 1e5f)) {
    throw std::invalid_argument("metrics.top is " + to_string(metrics.top) +
                                " and metrics.baseline is " + to_string(metrics.baseline) +
                                ", expected -1e5 < top <= baseline - 1 and baseline < 1e5");
  }
  if (!(x_scale >= 0.25f && x_scale <= 4)) {
    throw std::invalid_argument("x_scale is " + to_string(x_scale) + ", expected 0.25 to 4");
  }
}

void normalize_line(const image::Plane& pixels, const LineMetrics& metrics, float x_scale,
                    NormalizedLine& line, const NormalizationParams& params) {
  const simd::PixelKernels& kernels = simd::get_kernels<simd::PixelKernels>();
  const float pixels_per_row = metrics.height() / (kBaselineRow - kTopRow);
  line.pixels_per_column = pixels_per_row / x_scale;
  const float text_width =
      static_cast<float>(metrics.right - metrics.left) / line.pixels_per_column;
  line.width =
      simd::round_up(static_cast<int>(text_width) + 2 * params.padding_columns, nn::kFrameWidth);
  line.origin = metrics.left - (line.width - text_width) / 2 * line.pixels_per_column;

  const int left = std::max(static_cast<int>(line.origin) - 1, -1);
  const int right = std::min(static_cast<int>(line.to_line_x(line.width)) + 1, pixels.width()) + 1;
  const int block_count = (right - left + 63) / 64;
  const ptrdiff_t stride = ptrdiff_t{block_count} * 64;
  simd::Buffer<uint8_t> rows(stride * kLineHeight), columns(stride * kLineHeight);
  const ResamplingFilter vertical(metrics.top - kTopRow * pixels_per_row, pixels_per_row,
                                  kLineHeight, -1, pixels.height());
  for (int y = 0; y < kLineHeight; ++y) {
    kernels.blend_rows(pixels.row(vertical.first_inputs[y]) + left, pixels.stride(),
                       &vertical.weights[y * vertical.tap_count], vertical.tap_count, block_count,
                       &rows[y * stride]);
  }
  kernels.transpose_to_columns(rows.data(), stride, block_count, columns.data());

  const ResamplingFilter horizontal(line.origin - left, line.pixels_per_column, line.width, 0,
                                    right - left - 1);
  line.columns.resize(static_cast<size_t>(line.width) * kLineHeight);
  kernels.blend_columns(columns.data(), horizontal.first_inputs.data(), horizontal.weights.data(),
                        horizontal.tap_count, line.width, line.columns.data());
  normalize_contrast(line, metrics.is_light_on_dark, params);
  erase_vertical_rules(line, params);
}

}  // namespace ocrfast::recognize
