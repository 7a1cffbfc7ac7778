// Makes text of a second color visible to the encoder.
//
// A line is normalized to one foreground gray value. Characters on the other side of the
// background's brightness, or close to it, become background, and the rest reads with certainty.
#pragma once

#include <span>

#include "core/segment.h"
#include "image/image.h"
#include "image/line_image.h"
#include "recognize/hypothesis.h"

namespace ocrfast::recognize {

/// Lengths are in line heights.
struct ColorEqualizationParams {
  /// Foreground differs from the background by more than this in some color channel,
  int min_color_distance = 40;
  /// and is hidden if it is normalized to less than this fraction of the line's contrast.
  float max_hidden_contrast = 0.45f;
  float min_stroke_length = 0.25f;
  int fringe_pixels = 2;      ///< Beside a character: antialiasing and subpixel colors.
  float max_gap = 2.2f;       ///< A wider run of background ends the search beyond the line's ends.
  float sample_step = 0.08f;  ///< Between the pixels that are examined.
  /// A column that differs from the background this far above and below the line is a border.
  float border_distance = 0.45f;
  /// The equalized line replaces the original with this gain in text score per added character. It
  /// may add punctuation only with a letter, digit or sign, because specks are read as punctuation.
  float min_score_gain = 0.5f;
};

/// Searches the columns of `line` outside the characters of `words` for hidden foreground. If there
/// is any, redraws all of it in the gray value of the line's own foreground. Returns whether it
/// did. `line` is a crop of `image`, and `words` were decoded from `hypothesis` and have boxes.
bool equalize_colors(const image::Image& image, const LineHypothesis& hypothesis,
                     std::span<const Word> words, const ColorEqualizationParams& params,
                     image::LineImage& line);

/// Returns whether `equalized`, the result after `equalize_colors`, is better than `original`.
bool is_equalization_better(const RecognizedSegment& original, const RecognizedSegment& equalized,
                            const ColorEqualizationParams& params);

}  // namespace ocrfast::recognize
