// Lowers the confidence of text that the constraints made differ from the image.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/words.h"
#include "decode/confusion_network.h"

namespace ocrfast::decode {

/// The prior odds that the image, rather than the constraint, is right where the two disagree. They
/// are multiplied by the likelihood ratio of the image's character to the constraint's.
struct ConstraintConfidenceParams {
  float deletion_odds = 0.1f;     ///< A sign or a point is the likeliest thing to be overlooked.
  float homoglyph_odds = 0.001f;  ///< Between 0 and O, 1 and l, or the two cases of a letter.
  float other_edit_odds = 0.01f;
  float min_factor = 0.01f;
};

/// Returns one confidence factor per bin. `constrained` is the result of `apply_constraints` on
/// `original`. The factor of a deleted character moves to the nearest character that remains.
std::vector<float> compute_constraint_factors(const lexicon::BinCandidates& original,
                                              const lexicon::BinCandidates& constrained,
                                              const ConstraintConfidenceParams& params = {});

/// Multiplies the confidences of `words`, which were decoded from `bins`, by the bins' `factors`.
void scale_confidences(std::span<const ConfusionBin> bins, std::span<const float> factors,
                       std::span<Word> words);

}  // namespace ocrfast::decode
