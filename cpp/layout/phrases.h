// Groups words into phrases, the runs of text that wide gaps or vertical rules separate.
#pragma once

#include <span>
#include <vector>

#include "core/unicode.h"
#include "layout/layout_box.h"
#include "layout/line_grouping.h"
#include "layout/page_words.h"

namespace ocrfast::layout {

/// Distances are in text heights unless a field gives another unit.
struct PhraseParams {
  /// The width of a space is this quantile of the gaps between words up to `max_space_width`,
  float space_quantile = 0.35f, max_space_width = 1.7f;
  /// or this if there are no such gaps.
  float default_space_width = 0.42f;
  /// A gap ends a phrase if it exceeds both this many spaces and `min_gap`.
  float min_gap_space_count = 1.7f, min_gap = 0.85f;
  /// A bullet or currency sign belongs to the following phrase within this distance.
  float max_prefix_gap = 6;

  LineGroupingParams lines{};
};

struct Phrase {
  LayoutBox box;
  BoxIndices word_indices;
  Text text;
};

/// The phrases that are side by side.
struct PhraseRow {
  std::vector<Phrase> phrases;  ///< From the left. Never empty.
  Interval x_range, y_range;
};

struct PhraseRows {
  std::vector<PhraseRow> rows;     ///< From the top.
  float text_height, space_width;  ///< In pixels.
};

/// Returns the phrase of the words at `indices`, which must not be empty.
Phrase make_phrase(const PageWords& page, std::span<const int> indices);

/// Returns the gap, in text heights, that ends a phrase of `lines`, which must not be empty.
float compute_min_phrase_gap(const PageWords& page, const std::vector<BoxIndices>& lines,
                             const PhraseParams& params);

/// Groups the words at `indices`, which must not be empty. Omits dot leaders.
PhraseRows group_phrases(const PageWords& page, const BoxIndices& indices,
                         const PhraseParams& params);

}  // namespace ocrfast::layout
