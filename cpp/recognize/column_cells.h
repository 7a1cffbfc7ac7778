// Turns a column of CJK text into a row, for a second stage that reads only upright characters.
#pragma once

#include <span>

#include "image/line_image.h"
#include "model/script_classifier.h"
#include "recognize/hypothesis.h"

namespace ocrfast::recognize {

/// Lengths are in text heights, which is the width of the column.
struct ColumnCellParams {
  float min_pitch = 0.95f, max_pitch = 1.45f;  ///< The range of the line's pitch.
  int pitch_count = 11;                        ///< Values that are tried in that range.
  /// The cost of a cell is the foreground on its boundary, as a fraction of the text height, plus
  /// this weight times the squared relative deviation of its width from the pitch,
  float pitch_deviation_weight = 12;
  float irregular_cell_cost = 0.45f;  ///< or plus this for any width, as for Latin text.
  /// A cell is rotated if its frames have this mean probability of kRotatedCjk.
  float min_rotated_probability = 0.3f;
  float max_punctuation_size = 0.42f;
  float rotation_margin = 0.1f;  ///< Around the text's rows.
};

/// `line` is a column rotated counterclockwise, `hypothesis` is the first stage's for it, and
/// `frames` classifies that. Rotates each character clockwise within its own cell, so that its x
/// range stays the same, and moves commas and periods to the baseline.
void rotate_column_cells(const LineHypothesis& hypothesis,
                         std::span<const model::ScriptClassifier::Probabilities> frames,
                         const ColumnCellParams& params, image::LineImage& line);

}  // namespace ocrfast::recognize
