// Measurements of finished lines, for the output formats: baselines, rows and word gaps.
//
// Boxes are in image pixels. `quarter_turns` is the clockwise rotation, 0 to 3, that makes the text
// upright; any other value throws std::invalid_argument.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "core/geometry.h"

namespace ocrfast::layout {

/// Relative to the bottom left corner of the upright line's box, with y pointing down.
struct Baseline {
  double slope = 0;   ///< dy/dx.
  double offset = 0;  ///< y at the left edge, in pixels.
};

struct BaselineParams {
  /// With fewer pairs of characters than this, the slope is 0.
  int min_pair_count = 4;
};

/// Fits a line to the bottoms of the characters that rest on the baseline. It uses medians, so
/// boxes that include an underline or noise have no effect. Returns zeros if there is no such
/// character. Throws std::invalid_argument unless there is one box per character of `text`.
Baseline fit_baseline(std::u32string_view text, std::span<const Box> char_boxes,
                      const Box& line_box, int quarter_turns, const BaselineParams& params = {});

/// Groups lines that are side by side into rows, regardless of columns. Returns indices into
/// `line_boxes`: the rows from the top, each ordered from the left.
std::vector<std::vector<int>> group_rows(std::span<const Box> line_boxes, int quarter_turns);

/// Returns the box of the gap after each word but the last, for a line at any rotation.
std::vector<Box> compute_word_gaps(std::span<const Box> word_boxes);

/// Returns how many spaces of the mean character width fill the gap after each word but the last:
/// at least 1. The words have `char_count` characters in total.
std::vector<int> count_gap_spaces(std::span<const Box> word_boxes, int char_count,
                                  int quarter_turns);

}  // namespace ocrfast::layout
