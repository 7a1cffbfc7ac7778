// Random variants of a taught line.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "recognize/normalization.h"
#include "teach/rng.h"

namespace ocrfast::teach {

struct AugmentedLine {
  recognize::NormalizedLine line;
  std::u32string text;
  std::vector<float> char_centers;  ///< The column of each character's center.
};

/// Returns, per character, the first and the last frame within `tolerance` frames of its center.
std::vector<int32_t> compute_ctc_windows(const AugmentedLine& augmented, float tolerance);

/// Shifts the line right by `column_count`, which may be negative and is less than a frame.
void shift_line(AugmentedLine& augmented, int column_count);

/// Thickens (`amount` up to 1) or thins (down to -1) the strokes at their antialiased edges.
void change_stroke_weight(recognize::NormalizedLine& line, float amount);

/// `amount` is from 0 to 1.
void blur_line(recognize::NormalizedLine& line, float amount);

/// Splits the line between characters that do not touch and permutes the spans, so that a
/// character is not learned together with its particular neighbors.
void shuffle_characters(AugmentedLine& augmented, Rng& rng);

}  // namespace ocrfast::teach
