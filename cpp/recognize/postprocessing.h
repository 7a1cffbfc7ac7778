// Corrections for what the encoder cannot see or was not trained on.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/words.h"
#include "decode/lattice.h"

namespace ocrfast::recognize {

/// The encoder reads a leader (a row of dots) as blanks with a few scattered dots. Given the greedy
/// `words` of `lattice`, this makes the blank win in each such run of at least `min_leader_frames`.
/// Returns whether it changed `lattice`.
bool suppress_leaders(std::span<const Word> words, int min_leader_frames, decode::Lattice& lattice);

/// A pitch is the distance between the centers of adjacent digits.
struct NumberSplittingParams {
  float min_split_pitch = 6.3f;   ///< In frames; about 1.4 digit heights.
  float min_pitch_ratio = 1.55f;  ///< Relative to the line's typical pitch.
  float typical_pitch_quantile = 0.4f;
};

/// Splits handwritten numbers where two digits are much further apart than the line's other digits.
/// The encoder's receptive field is too small to learn a writer's spacing.
void split_numbers(const NumberSplittingParams& params, std::vector<Word>& words);

struct SmallCapitalsParams {
  ptrdiff_t min_lowercase_count = 6;  ///< In the segment, for it to count as running text.
  size_t min_capital_count = 2;       ///< After the initial; they must also be half of the word.
  float top_quantile = 0.5f;          ///< Of the box tops after the initial.
  float baseline_quantile = 0.4f;     ///< Of their bottoms; low, because J and Q descend.
  // The initial must be taller than the other capitals by both of these:
  float min_initial_excess = 0.18f;  ///< A fraction of their height.
  float min_initial_excess_pixels = 2;
};

/// The encoder reads small capitals as capitals. In running text they represent lowercase, as in a
/// name with a taller initial, and this converts them. The characters must have boxes.
void lowercase_small_capitals(const SmallCapitalsParams& params, std::span<Word> words);

}  // namespace ocrfast::recognize
