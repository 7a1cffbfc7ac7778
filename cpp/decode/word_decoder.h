// Converts a confusion network to words, with lexicon correction and calibrated confidence.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "core/words.h"
#include "decode/confusion_network.h"
#include "decode/options.h"
#include "nn/logits.h"

namespace ocrfast::decode {

/// Returns the words of bins `begin` to `end` (exclusive), complete except for their boxes.
/// Constraints must already have been applied to `network`.
std::vector<Word> decode_words(const DecodeOptions& options, const nn::LogitRange& logit_range,
                               const ConfusionNetwork& network, size_t begin, size_t end);

/// Runs all decoding steps on the logits of one whole line. Returns no words if the constraints
/// reject it. Throws std::invalid_argument unless there is a class per character, plus the blank.
std::vector<Word> decode_logits(const DecodeOptions& options, const nn::LogitRange& logit_range,
                                const nn::Logits& logits, std::u32string_view alphabet);

}  // namespace ocrfast::decode
