#include "recognize/screening.h"

#include <algorithm>

namespace ocrfast::recognize {
namespace {

bool is_texture(const TextRegion& region, bool is_padded, const LineMetrics& metrics,
                const TextureParams& params) {
  const float text_height = *region.text_height, height = metrics.height();
  const float core_height = metrics.core_height;
  const float contrast = is_padded ? metrics.row_profile_contrast : 1;
  const bool is_noisy = !metrics.is_noise_free;
  if (is_noisy && core_height > params.max_noisy_core_height * text_height) return true;
  if (!metrics.has_certain_polarity) {
    const bool is_short =
        static_cast<float>(metrics.right - metrics.left) < params.max_short_line_width * height;
    const bool is_too_tall = core_height > params.max_short_core_height * text_height ||
                             (is_noisy && height > params.max_short_noisy_height * text_height);
    if (is_short && is_too_tall) return true;
    if (!metrics.is_bimodal) {
      return contrast < params.min_blurred_contrast ||
             text_height < params.min_blurred_text_height ||
             core_height > params.max_blurred_core_height * text_height ||
             height > params.max_blurred_height * text_height;
    }
  }
  return core_height > params.max_core_height * text_height ||
         (is_noisy && contrast < params.min_long_line_contrast &&
          region.box.width() > params.min_long_line_width * text_height);
}

}  // namespace

bool has_second_line(const LineMetrics& metrics, int row_count, const ScreeningParams& params) {
  const float above = metrics.top - metrics.foreground_top;
  const float below = metrics.foreground_bottom - metrics.baseline;
  return (metrics.foreground_top > 0 &&
          above > params.second_line_distance_above * metrics.height()) ||
         (metrics.foreground_bottom < row_count &&
          below > params.second_line_distance_below * metrics.height());
}

std::optional<LineMetrics> screen_detected_region(const TextRegion& region, bool is_padded,
                                                  LineMetrics metrics, float min_text_height,
                                                  const ScreeningParams& params) {
  if (is_texture(region, is_padded, metrics, params.texture)) return std::nullopt;
  const float text_height = *region.text_height;
  if (metrics.height() < params.min_measured_height * text_height) {
    const int row_count = region.box.height();
    metrics.top = std::max<float>(metrics.foreground_top,
                                  (row_count - params.extension_span_above * text_height) / 2);
    metrics.baseline = std::min<float>(metrics.foreground_bottom,
                                       (row_count + params.extension_span_below * text_height) / 2);
    if (metrics.height() < params.min_extended_height * text_height) return std::nullopt;
  }
  // An uncertain polarity requires one more pixel.
  if (metrics.height() <= min_text_height + !metrics.has_certain_polarity) return std::nullopt;
  return metrics;
}

}  // namespace ocrfast::recognize
