// The probability that a word is correct, estimated by logistic regression.
#pragma once

#include <array>
#include <tuple>

#include "core/words.h"
#include "nn/logits.h"

namespace ocrfast::decode {

/// One weight per element of `ConfidenceFeatures`, then the bias. It is fitted per model.
using Calibration = std::array<float, std::tuple_size_v<ConfidenceFeatures> + 1>;

/// Uses the decoder's odds unchanged.
constexpr Calibration kUncalibrated{1};

/// The decoder's inputs to a word's confidence.
struct WordUncertainty {
  float error_odds;              ///< The odds against the word, given the image and the lexicon.
  float image_error_odds;        ///< The same, given the image alone.
  float min_logit;               ///< The lowest `max_logit` of its characters.
  float line_error_probability;  ///< The mean over the characters of its line.
  bool is_in_lexicon;
};

/// Sets the confidence features and the confidence of `word`. On entry, each character's
/// `confidence` holds its error odds. On return, their product is the word's confidence.
void assign_confidence(const WordUncertainty& uncertainty, const Calibration& calibration,
                       Word& word);

/// Returns the upper bound, from 0.2 to 1, on the confidence of a character with this logit. An
/// unfamiliar glyph is far from every prototype, even if the softmax clearly prefers one of them.
float get_max_confidence(float max_logit, const nn::LogitRange& logit_range);

}  // namespace ocrfast::decode
