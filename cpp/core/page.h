// The result of reading one image.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/segment.h"
#include "core/words.h"

namespace ocrfast {

struct Line {
  std::vector<Word> words;  ///< Never empty.
  int block_index = 0;      ///< Starts at 0 and never decreases along the lines of a page.
  int rotation = 0;         ///< In degrees. Equals the page's, except for a vertical line.
  /// The regions of its segments from left to right, in the coordinates of the upright image.
  /// A vertical line has none.
  std::vector<TextRegion> regions{};
  bool is_vertical = false;  ///< A column of upright CJK characters.
  /// If absent, it is the corners of the bounding box under `rotation`.
  std::optional<Polygon> polygon{};
};

struct Page {
  std::vector<Line> lines;  ///< In reading order.
  int rotation = 0;         ///< The clockwise rotation, in degrees, that makes the text upright.
  /// The lines that the constraints left out, as they read without constraints. Their block indices
  /// are independent of those of `lines`.
  std::vector<Line> rejected_lines{};
  std::vector<Rule> rules{};  ///< Only of pages that may contain a table.
  float skew_slope = 0;       ///< dy/dx of the lines of the upright page.
  bool is_partial = false;    ///< The deadline passed before the whole image was read.
};

/// Returns the bounding box of the line's words.
Box compute_bounding_box(const Line& line);

/// Joins words with a space, lines with a line break, and blocks with a blank line.
std::u32string join_text(const Page& page);

/// Maps the boxes to a resized image, rounding outward. Throws std::invalid_argument if a size is
/// not positive.
void scale_boxes(Page& page, int width, int height, int new_width, int new_height);

}  // namespace ocrfast
