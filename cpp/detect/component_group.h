// Adjacent edge components of similar height: a word or a longer part of a line.
#pragma once

#include <optional>
#include <span>

namespace ocrfast::detect {

struct ComponentGroup {
  int left, right;
  float top, bottom;  ///< At the center column, excluding the few components that protrude.
  float slope;        ///< dy/dx.
  int stroke_count;   ///< Its components; a wide one counts as the several that merged into it.
  int area;           ///< Edge pixels of the components that are not rules.

  int width() const { return right - left; }
  float height() const { return bottom - top; }
  float center_x() const { return static_cast<float>(left + right) / 2; }
  float get_top_at(float x) const { return top + slope * (x - center_x()); }
  float get_bottom_at(float x) const { return bottom + slope * (x - center_x()); }
  bool has_only_rules() const { return area == 0; }
};

/// Decides which groups resemble words.
struct WordShapeParams {
  /// A group is dense if it is at least this many pixels high,
  float min_dense_height = 3;
  /// with more edge pixels per column than this, as even large, widely spaced characters have.
  float min_area_per_column = 1.25f;
  /// A dense group is a word if its width exceeds this multiple of its height.
  float min_word_aspect_ratio = 2.5f;
  /// A narrower one is a short word if it has at least this many strokes.
  int min_short_word_stroke_count = 3;
  /// Without any word, this many short words determine the text height.
  int min_short_word_count = 4;
};

inline bool is_dense(const ComponentGroup& group, const WordShapeParams& params) {
  return group.height() >= params.min_dense_height &&
         static_cast<float>(group.area) >
             params.min_area_per_column * static_cast<float>(group.width());
}

/// Returns the width-weighted `quantile` of the heights of the words that are at least `min_height`
/// pixels high, or nothing if no group resembles a word.
std::optional<float> estimate_text_height(std::span<const ComponentGroup> groups,
                                          const WordShapeParams& params, float quantile = 0.5f,
                                          float min_height = 0);

}  // namespace ocrfast::detect
