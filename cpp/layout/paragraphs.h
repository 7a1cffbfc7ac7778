// Divides a block into paragraphs and list items.
#pragma once

#include <span>
#include <vector>

#include "core/unicode.h"
#include "layout/page_words.h"
#include "layout/phrases.h"

namespace ocrfast::layout {

/// Distances are in text heights unless a field gives another unit.
struct ParagraphParams {
  /// Lines whose heights differ by more than this ratio are in different paragraphs.
  float max_size_ratio = 1.2f;
  /// A first line is indented by more than this.
  float min_indent = 0.8f;
  /// A line ends its paragraph if the next word would fit with this margin, plus
  /// `ragged_width_fraction` of the block's width unless the line ends a sentence.
  float min_free_width = 1.5f, ragged_width_fraction = 0.2f;
  /// The right margin is that of the lines within this many of the current one.
  size_t margin_line_count = 3;
  /// Each line of a block is a paragraph, as in an address or a menu, if the lines have at most
  /// this many words on average, and at most this fraction of them starts in lowercase.
  float max_item_word_count = 4, max_lowercase_fraction = 0.15f;
};

struct Paragraph {
  std::vector<Phrase> lines;
  bool has_marker;  ///< Its first word is a bullet or a list number, or follows a bullet.
};

/// Returns whether the text ends with the punctuation of a sentence or of a list's introduction.
bool ends_sentence(TextView text);

/// `lines` hold the words of consecutive upright lines. None may be empty.
std::vector<Paragraph> split_paragraphs(const PageWords& page, std::span<const BoxIndices> lines,
                                        const ParagraphParams& params);

}  // namespace ocrfast::layout
