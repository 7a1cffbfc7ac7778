// The words and rules of a finished page, in the coordinates of layout analysis.
#pragma once

#include <vector>

#include "core/page.h"
#include "layout/layout_box.h"
#include "layout/rules.h"

namespace ocrfast::layout {

/// Words are identified by their index in the page's reading order. Refers to the `Page`.
struct PageWords {
  explicit PageWords(const Page& source);

  /// Returns the x of the center of a word's character, in the coordinates of `boxes`.
  float get_character_x(int word_index, size_t character_index) const;

  /// Whether the line runs in the direction of the page, so that its boxes can be compared.
  bool is_upright(const Line& line) const {
    return line.rotation == page.rotation && !line.is_vertical;
  }

  const Page& page;
  std::vector<const Word*> words;
  std::vector<LayoutBox> boxes;   ///< One per word.
  std::vector<BoxIndices> lines;  ///< The words of each line of the page.
  BoxIndices upright_indices;     ///< The words of the upright lines.
  LayoutRules rules;
};

}  // namespace ocrfast::layout
