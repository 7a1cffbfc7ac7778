// Operations on boxes and segments that the steps of incremental reading share.
#pragma once

#include <algorithm>
#include <span>

#include "core/geometry.h"
#include "core/segment.h"
#include "image/image.h"
#include "stream/params.h"

namespace ocrfast::stream {

inline Box get_image_box(const image::Image& image) { return {0, 0, image.width, image.height}; }

inline Box expand_box(const Box& box, int x_margin, int y_margin) {
  return {box.left - x_margin, box.top - y_margin, box.right + x_margin, box.bottom + y_margin};
}

/// The result is empty if the boxes do not overlap.
inline Box intersect_boxes(const Box& a, const Box& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
          std::min(a.bottom, b.bottom)};
}

inline bool contains_box(const Box& outer, const Box& inner) {
  return intersect_boxes(outer, inner) == inner;
}

inline bool overlaps_any(const Box& box, std::span<const Box> others) {
  return std::ranges::any_of(others, [&](const Box& other) { return box.overlaps(other); });
}

/// Returns the bounding box of the segment's words, or of its region if it has none.
inline Box compute_text_box(const RecognizedSegment& segment) {
  Box box;
  for (const Word& word : segment.words) box.include(word.box);
  if (!box.empty()) return box;
  box = segment.region.box;
  box.include(translate_box(box, 0, compute_right_y_offset(segment.region)));
  return box;
}

/// Returns the pixels that determine the segment's text. They may exceed the image.
inline Box compute_extent(const RecognizedSegment& segment, const ExtentParams& params) {
  Box box = compute_text_box(segment);
  if (segment.words.empty()) return box;
  const float height = segment.text_height();
  box = expand_box(box, static_cast<int>(params.side_margin * height) + 1, 1);
  box.top = std::min(box.top, static_cast<int>(segment.top - params.top_margin * height));
  box.bottom =
      std::max(box.bottom, static_cast<int>(segment.baseline + params.bottom_margin * height) + 1);
  return box;
}

}  // namespace ocrfast::stream
