// Resolves ambiguous Chinese, Japanese and Korean characters by their neighbors.
#pragma once

#include <cstddef>

#include "decode/confusion_network.h"
#include "decode/options.h"
#include "model/character_model.h"

namespace ocrfast::recognize {

struct CjkRescoringParams {
  // The weights of the character model relative to the image. The encoder has already learned much
  // of the characters' frequencies.
  float frequency_weight = 0.3f;
  float association_weight = 0.6f;
  float max_neighbor_cost = 3;  ///< In nats. A neighbor's other candidates are ignored.
  /// In nats, for a candidate that completes a word of the caller's lexicon.
  float lexicon_gain = 6;
  size_t max_lexicon_word_length = 12;
};

/// Changes the costs in each bin that has a CJK candidate. The options supply the languages and the
/// caller's lexicon, whose words need no spaces around them.
void rescore_cjk_characters(const model::CharacterModel& character_model,
                            const decode::DecodeOptions& options, const CjkRescoringParams& params,
                            decode::ConfusionNetwork& network);

}  // namespace ocrfast::recognize
