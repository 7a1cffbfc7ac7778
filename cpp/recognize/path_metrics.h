// Combines the learned detector's geometry of a line with the measurements of its pixels.
#pragma once

#include <span>

#include "core/line_path.h"
#include "core/segment.h"
#include "image/line_image.h"
#include "recognize/line_metrics.h"

namespace ocrfast::recognize {

struct PathParams {
  /// The measured top and baseline are used if neither is further from the detected one than this,
  /// in text heights. Frames, emblems and textures mislead the measurement.
  float max_row_error = 0.2f;
  /// Below this mean text score, the line is also read with the detected rows,
  float max_detected_rows_score = 0.85f;
  float max_inverted_score = 0.6f;  ///< and below this with the other polarity.
  float min_score_gain = 0.3f;      ///< The gain in text score with which such a retry wins.
};

/// Returns `measured` with the rows of the path of `line`, and the polarity that these imply.
LineMetrics apply_path_rows(const image::LineImage& line, LineMetrics measured);

/// Returns the parallelogram that approximates `path`, or its bounding box if it is steep or upside
/// down.
TextRegion approximate_path(const LinePath& path, const Box& strip, int image_width,
                            int image_height);

/// If `line` was rectified, gives each word its polygon and converts all boxes from the coordinates
/// of the strip to those of the image.
void map_words_to_image(const image::LineImage& line, const Box& image_bounds,
                        std::span<Word> words);

}  // namespace ocrfast::recognize
