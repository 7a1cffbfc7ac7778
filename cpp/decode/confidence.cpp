#include "decode/confidence.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "core/unicode.h"

namespace ocrfast::decode {
namespace {

/// Lower odds are indistinguishable from the classes that the lattice pruned.
constexpr float kMinErrorOdds = 5e-5f;

/// Scales the logit feature to about 1. Stored calibrations depend on it.
constexpr float kLogitFeatureDivisor = 10;

constexpr float kMaxLogOdds = 30;

float compute_log_odds(float error_odds) { return -std::log(error_odds + kMinErrorOdds); }

ConfidenceFeatures compute_confidence_features(const WordUncertainty& uncertainty,
                                               const std::u32string& text) {
  const auto contains = [&](auto predicate) {
    return static_cast<float>(std::ranges::any_of(text, predicate));
  };
  const float log_length = std::log(static_cast<float>(text.size()));
  const float in_lexicon = uncertainty.is_in_lexicon;
  return {compute_log_odds(uncertainty.error_odds),
          compute_log_odds(uncertainty.image_error_odds),
          uncertainty.min_logit / kLogitFeatureDivisor,
          compute_log_odds(uncertainty.line_error_probability),
          log_length,
          in_lexicon,
          in_lexicon * log_length,
          contains(is_letter),
          contains(is_digit),
          contains([](char32_t character) { return !is_alphanumeric(character); })};
}

}  // namespace

float get_max_confidence(float max_logit, const nn::LogitRange& logit_range) {
  const auto [unknown_logit, known_logit] = logit_range;
  return std::clamp(0.2f + 0.8f * (max_logit - unknown_logit) / (known_logit - unknown_logit), 0.2f,
                    1.0f);
}

void assign_confidence(const WordUncertainty& uncertainty, const Calibration& calibration,
                       Word& word) {
  const ConfidenceFeatures& features = word.confidence_features =
      compute_confidence_features(uncertainty, word.text);
  const float log_odds =
      std::inner_product(features.begin(), features.end(), calibration.begin(), calibration.back());
  const float cost = std::log1p(std::exp(-std::clamp(log_odds, -kMaxLogOdds, kMaxLogOdds)));
  word.confidence = std::exp(-cost);

  // The word's cost is divided among its characters in proportion to their error odds.
  float total_odds = 0;
  for (Character& character : word.characters) total_odds += character.confidence += kMinErrorOdds;
  for (Character& character : word.characters) {
    character.confidence = std::exp(-cost * character.confidence / total_odds);
  }
}

}  // namespace ocrfast::decode
