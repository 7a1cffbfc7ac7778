// The logical structure of a page: headings, paragraphs, list items, code and tables.
#pragma once

#include <vector>

#include "core/unicode.h"
#include "layout/aligned_text.h"
#include "layout/page_words.h"
#include "layout/paragraphs.h"
#include "layout/tables.h"

namespace ocrfast::layout {

enum class ElementKind { kParagraph, kHeading, kListItem, kCode, kTable };

struct DocumentElement {
  ElementKind kind;
  std::vector<Text> lines{};  ///< Without the marker. Empty for a table.
  int level = 0;              ///< Of a heading or list item; 1 is the outermost.
  Text marker{};              ///< The bullet or number of a list item.
  Table table{};
};

/// Sizes are multiples of the height of the body text.
struct DocumentParams {
  /// Larger text is a heading,
  float min_heading_size = 1.2f;
  /// if it has at most this many lines and words.
  int max_heading_line_count = 3, max_heading_word_count = 24;
  /// A line of body size is a heading only if it has at most this many words, and precedes prose.
  int max_plain_heading_word_count = 9;
  /// Headings whose sizes differ by less than this ratio have the same level.
  float min_level_ratio = 1.13f;
  int max_heading_level = 6;
  /// Indentation of a nested list.
  float min_list_indent = 1;
  /// Fraction of the lines of monospaced text that must have the punctuation of a program.
  float min_code_line_fraction = 0.35f;

  ParagraphParams paragraphs{};
  TableParams tables{};
  AlignedTextParams code{};
};

/// Returns the elements in reading order. Together they hold all text but the leaders in tables.
std::vector<DocumentElement> analyze_document(const PageWords& page,
                                              const DocumentParams& params = {});

}  // namespace ocrfast::layout
