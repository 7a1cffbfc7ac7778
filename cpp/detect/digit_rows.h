// Adapts regions to handwritten numbers, whose characters are further apart than printed ones.
#pragma once

#include <vector>

#include "core/segment.h"
#include "image/image.h"

namespace ocrfast::detect {

/// Distances are in text heights of the taller region unless a field gives another unit.
struct DigitRowParams {
  /// Margin at each end of a row, for a decimal point or a minus sign.
  float end_margin = 1.1f;
  /// A row stops accepting regions beyond this distance, in its own text heights.
  float max_search_distance = 4.4f;

  /// A taller region is a digit; any other is punctuation.
  float min_digit_height = 0.5f;
  /// Limits on a digit's gap to the row and on the vertical offset of their centers.
  float max_digit_gap = 2.2f, max_digit_offset = 0.45f;
  /// The same limits for punctuation, and a limit on its width.
  float max_punctuation_gap = 0.5f, max_punctuation_offset = 0.8f, max_punctuation_width = 0.7f;

  /// A wider gap is searched for a rule or a sheet edge.
  float min_rule_gap = 0.5f;
  /// A rule has an edge at the row's center line and at this distance above and below it,
  float rule_probe_distance = 0.7f;
  /// with a contrast above this many gray values,
  int min_rule_contrast = 16;
  /// over one or two steps of this many pixels.
  int gradient_step = 2;
};

/// Merges adjacent regions of a row and adds a margin at each end, but never across a rule or the
/// edge of the sheet. Every region must have a `text_height`. Returns the widest rows first.
std::vector<TextRegion> merge_digit_rows(const image::Image& image, std::vector<TextRegion> regions,
                                         const DigitRowParams& params = {});

}  // namespace ocrfast::detect
