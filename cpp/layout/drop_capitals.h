// Attaches a drop capital to the word that it begins.
#pragma once

#include <functional>
#include <vector>

#include "core/segment.h"
#include "core/unicode.h"

namespace ocrfast::layout {

/// Distances are in text heights of the lines beside the capital.
struct DropCapitalParams {
  /// A drop capital has a height in this range.
  float min_height = 2, max_height = 14;
  /// At least two lines start within this distance of its right edge.
  float max_gap = 2.2f, max_overlap = 1;
  /// The first of them has its top within this distance of the capital's,
  float top_tolerance = 1.3f;
  /// and has at least this many words.
  size_t min_word_count = 2;
};

/// Moves each drop capital into the first line beside it, and removes its segment. `is_word`
/// decides whether "A" and "man" are one word or two. All segments must have words.
void attach_drop_capitals(std::vector<RecognizedSegment>& segments,
                          const std::function<bool(TextView)>& is_word,
                          const DropCapitalParams& params);

}  // namespace ocrfast::layout
