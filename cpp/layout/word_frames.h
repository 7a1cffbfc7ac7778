// The position and direction of each word, for text that is laid over the image.
#pragma once

#include <vector>

#include "core/page.h"

namespace ocrfast::layout {

/// In image pixels.
struct WordFrame {
  Point origin;     ///< The start of the baseline.
  Point advance;    ///< From there to its end.
  Point em;         ///< One font size, perpendicular to the baseline and towards the top.
  bool is_slanted;  ///< The baseline is neither horizontal nor vertical.
};

/// Fractions of the font size, unless a field gives another unit.
struct WordFrameParams {
  float cap_height = 0.75f, descent = 0.2f;
  /// A smaller slope is ignored, because PDF readers split sloping words into their characters.
  float min_slope = 0.14f;
};

/// Returns one frame per word, in reading order. A column of upright characters runs downward.
std::vector<WordFrame> compute_word_frames(const Page& page, const WordFrameParams& params = {});

}  // namespace ocrfast::layout
