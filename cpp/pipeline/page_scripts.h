// The steps that depend on the scripts of a whole page.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/page.h"
#include "core/scripts.h"
#include "core/segment.h"

namespace ocrfast::pipeline {

struct PageScriptParams {
  /// A page is Cyrillic or Greek if that script has this many letters without a Latin homoglyph,
  size_t min_distinct_letter_count = 4;
  size_t max_latin_factor = 2;  ///< and Latin has at most this many times as many.

  /// An icon can be recognized as kUnknownMarker. A word that has only this marker is kept if some
  /// segment of the page has this many with this confidence.
  size_t min_unknown_char_count = 3;
  float min_unknown_confidence = 0.9f;

  // A space next to a Chinese or Japanese character is removed unless the gap between the boxes
  // exceeds these, in character heights:
  float max_punctuation_gap = 1.6f;  ///< Next to full-width punctuation, which includes spacing.
  float max_excess_gap = 0.24f;      ///< Between two letters, beyond the line's median gap.
};

/// Converts each segment whose letters all have homoglyphs to the script of the page.
void apply_page_script(const Homoglyphs& homoglyphs, const PageScriptParams& params,
                       std::span<RecognizedSegment> segments);

/// Removes the words of kUnknownMarker alone, unless the page has text in an unknown script.
void remove_spurious_markers(const PageScriptParams& params, std::span<RecognizedSegment> segments);

/// Joins the words of a line between which Chinese or Japanese has no space. Boxes are in the
/// coordinates in which the line runs from left to right.
void join_unspaced_words(const PageScriptParams& params, std::vector<Word>& words);

/// Sets the confidence of each kUnknownMarker, and of its word, to 0. Until then, it is the
/// confidence that the glyphs are text.
void clear_unknown_confidences(Page& page);

}  // namespace ocrfast::pipeline
