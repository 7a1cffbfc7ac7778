// Rejects a region before it is encoded, from its metrics alone.
#pragma once

#include <optional>

#include "core/segment.h"
#include "recognize/line_metrics.h"

namespace ocrfast::recognize {

/// The texture of a photograph continues above and below the components in which a line was
/// detected. Heights and widths are in detected text heights unless stated otherwise; contrasts
/// are `row_profile_contrast`.
struct TextureParams {
  float max_core_height = 1.8f;
  // If the image has noise:
  float max_noisy_core_height = 1.1f;
  float min_long_line_width = 12;
  /// Of a long, noisy line only: in a short one, a table's rules lower the contrast too.
  float min_long_line_contrast = 0.85f;
  // If the polarity is uncertain and the line is short:
  float max_short_line_width = 4;  ///< In measured line heights.
  float max_short_core_height = 1;
  float max_short_noisy_height = 1.2f;
  // If the polarity is uncertain and the gray values are not bimodal:
  float min_blurred_contrast = 0.8f;
  float min_blurred_text_height = 6.5f;  ///< In pixels.
  float max_blurred_core_height = 1.2f;
  float max_blurred_height = 1.5f;
};

struct ScreeningParams {
  TextureParams texture{};

  // Foreground this many line heights from the line indicates a second line.
  float second_line_distance_above = 0.7f;
  float second_line_distance_below = 0.85f;

  // In detected text heights. A measured line below `min_measured_height` is one row of dots or a
  // rule. It is extended to the foreground around the region's center, and then needs
  // `min_extended_height`. The extension goes half of each span above and below the center.
  float min_measured_height = 0.45f;
  float extension_span_above = 1.3f;
  float extension_span_below = 1.2f;
  float min_extended_height = 0.6f;
};

/// Returns whether the line image, of `row_count` rows, has foreground where a second line would
/// be. Foreground that touches the image's edge is a fragment and does not count.
bool has_second_line(const LineMetrics& metrics, int row_count, const ScreeningParams& params);

/// Returns the metrics with which to encode a detected region (one with a `text_height`), or
/// nothing if it is texture or not taller than `min_text_height` pixels.
std::optional<LineMetrics> screen_detected_region(const TextRegion& region, bool is_padded,
                                                  LineMetrics metrics, float min_text_height,
                                                  const ScreeningParams& params);

}  // namespace ocrfast::recognize
