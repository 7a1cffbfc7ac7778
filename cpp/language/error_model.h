// The error model of noisy-channel correction.
#pragma once

#include <unordered_map>
#include <vector>

#include "core/unicode.h"
#include "lexicon/confusions.h"

namespace ocrfast::language {

struct WordConfusion {
  Text intended;
  float cost;  ///< In nats.
};

/// The costs of an OCR engine's character errors, and of whole-word errors seen in training.
struct ErrorModel {
  lexicon::Confusions char_confusions;
  std::unordered_map<Text, std::vector<WordConfusion>> word_confusions;  ///< By observed word.
};

}  // namespace ocrfast::language
