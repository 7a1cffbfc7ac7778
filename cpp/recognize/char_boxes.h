// Fits character and word boxes to the foreground pixels.
#pragma once

#include <span>
#include <vector>

#include "core/geometry.h"
#include "core/words.h"
#include "image/line_image.h"
#include "recognize/line_metrics.h"
#include "recognize/normalization.h"

namespace ocrfast::recognize {

/// Lengths are in line heights.
struct CharBoxParams {
  int foreground_threshold_percent = 30;  ///< From the background to the foreground gray value.
  float search_above = 0.35f;             ///< How far above the top a box may extend.
  float search_below = 0.45f;             ///< How far below the baseline a box may extend.

  float max_gap_in_char = 0.2f;         ///< A wider run of empty columns ends a character.
  float max_char_half_width = 0.95f;    ///< From the center of a word's outer character.
  float underscore_half_width = 0.35f;  ///< Assumed, since it has no pixels above the baseline.
  float max_accent_gap = 0.15f;         ///< Between a letter and its accent or dot.

  // A descender of the previous line:
  float min_intrusion_height = 0.1f;  ///< Above the top, over a letter without an ascender.
  float max_intrusion_depth = 0.3f;   ///< Below the top.

  float min_underline_width = 1.1f;
  float min_underline_coverage = 0.7f;  ///< A fraction of the word's width.

  // A table cell's vertical rule covers all rows from this far below the top to this far below
  // the baseline.
  float vertical_rule_start = 0.15f;
  float vertical_rule_end = 0.22f;
  float min_top_rule_width = 1.6f;
  float max_top_rule_depth = 0.3f;      ///< Below the top.
  float min_top_rule_coverage = 0.85f;  ///< A fraction of the line's width.

  // The quantiles of the box edges that `measure_characters` reports.
  float top_quantile = 0.15f;
  float baseline_quantile = 0.5f;
};

/// A line image together with the normalization through which its frames were computed.
struct LineGeometry {
  const image::LineImage& line_image;
  const LineMetrics& metrics;
  const NormalizedLine& normalized;
};

/// Gives each character and word a box in image pixels, tight around the foreground near the
/// character's frame. Underlines, rules and other lines are excluded. No box is empty or has rows
/// outside `bounds`. The boxes of a rectified line are in the coordinates of its strip.
void fit_char_boxes(const LineGeometry& geometry, const Box& bounds, const CharBoxParams& params,
                    std::span<Word> words);

/// Returns `geometry.metrics` with the top and baseline of the characters of `words`, which must
/// not be empty.
LineMetrics measure_characters(const LineGeometry& geometry, const CharBoxParams& params,
                               std::vector<Word> words);

}  // namespace ocrfast::recognize
