// The values that pass between detection, recognition and layout.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/geometry.h"
#include "core/words.h"

namespace ocrfast {

namespace recognize {
struct DeferredDecodeState;  // Opaque outside recognize/.
}

/// A parallelogram that contains one segment of a text line. `box` gives its rows at its left edge;
/// they move down by `slope` per pixel to the right. Its columns lie inside the image, but its rows
/// may not.
struct TextRegion {
  Box box;
  float slope = 0;
  /// The estimated text height in pixels. A detector always sets it. It is absent when the caller
  /// supplies the region, as for an image that is read as a single line.
  std::optional<float> text_height{};
  float score = 1;  ///< The detector's probability that the region is text.

  bool operator==(const TextRegion&) const = default;
};

/// Returns the image y of the region's center line at column `x`.
inline float compute_center_y(const TextRegion& region, int x) {
  const Box& box = region.box;
  return static_cast<float>(box.top + box.bottom) / 2 +
         region.slope * static_cast<float>(x - box.left);
}

/// Returns how far the right edge lies below the left edge, in pixels, rounded toward zero.
inline int compute_right_y_offset(const TextRegion& region) {
  return static_cast<int>(region.slope * static_cast<float>(region.box.width()));
}

/// Returns how far the region moves down over `x_distance` pixels, rounded to the nearest pixel.
int compute_rounded_y_offset(const TextRegion& region, int x_distance);

/// Returns the axis-aligned bounding box, clipped to `image_height` rows. It is never empty.
Box compute_bounding_box(const TextRegion& region, int image_height);

/// Returns the rectangle with the same center line and area as the region.
OrientedBox compute_oriented_box(const TextRegion& region);

/// Returns the region, with the slope of the widest one, that contains all `regions` (at least
/// one).
TextRegion merge_regions(std::span<const TextRegion> regions);

/// The recognizer's result for one region.
struct RecognizedSegment {
  TextRegion region;
  std::vector<Word> words{};    ///< Boxes are in image pixels. Empty if the region has no text.
  float top = 0, baseline = 0;  ///< Image y at the center of the region.
  /// The sum over characters of 1.5 * confidence^2 - 0.5; see `compute_text_score`.
  float text_score = 0;
  float char_capacity = 0;     ///< The number of characters that fit the width; 0 if not encoded.
  bool is_bimodal = false;     ///< Nearly all gray values are foreground or background values.
  bool is_noise_free = false;  ///< Most pixels equal their neighbors, as in a screenshot.
  /// Set only under constraints, which are applied once layout has grouped segments into lines.
  std::shared_ptr<const recognize::DeferredDecodeState> deferred_state{};
  bool is_vertical = false;      ///< Upright CJK characters in a column, read downward.
  bool is_second_stage = false;  ///< Read by the second-stage encoder.

  /// The horizontal extent of the words, of which there must be at least one.
  int left() const { return words.front().box.left; }
  int right() const { return words.back().box.right; }

  /// The distance from the top of the capitals to the baseline, in pixels.
  float text_height() const { return baseline - top; }
};

/// Returns the text score per character, which is 1 if every character has confidence 1.
inline float get_mean_text_score(const RecognizedSegment& segment) {
  return segment.text_score /
         static_cast<float>(std::max<size_t>(count_characters(segment.words), 1));
}

}  // namespace ocrfast
