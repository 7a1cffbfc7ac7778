// Renders words as plain text that keeps their indentation, columns and blank lines.
#pragma once

#include <vector>

#include "core/unicode.h"
#include "layout/character_grid.h"
#include "layout/page_words.h"
#include "layout/phrases.h"

namespace ocrfast::layout {

struct AlignedTextParams {
  /// Phrases whose edges are within this many character widths are in one column.
  float column_tolerance = 0.7f;
  /// On a grid, a distance of characters within this many cells of 1 or 2 corrects their spacing.
  float spacing_tolerance = 0.3f;
  /// Quantile of the baseline distances that is taken as the line spacing,
  float line_spacing_quantile = 0.3f;
  /// and its range in text heights.
  float min_line_spacing = 1.3f, max_line_spacing = 3;
  int max_blank_line_count = 4;

  CharacterGridParams grid{};
  PhraseParams phrases{};
};

/// Returns the lines of the words at `indices`, padded with spaces. In monospaced text, the
/// character cells determine all spacing, and typographic quotes and dashes become ASCII.
std::vector<Text> align_words(const PageWords& page, const BoxIndices& indices,
                              const AlignedTextParams& params = {});

/// Returns the whole page like `align_words`. Vertical lines follow after a blank line.
Text align_page(const PageWords& page, const AlignedTextParams& params = {});

}  // namespace ocrfast::layout
