// Rescores the paths through a confusion network with a lexicon.
#pragma once

#include <vector>

#include "lexicon/bin_candidates.h"
#include "lexicon/lexicon.h"
#include "lexicon/spelling_score.h"

namespace ocrfast::lexicon {

struct RescoringParams {
  /// The maximum image cost of a hypothesis, in nats.
  float margin = 12;
  /// The weight of the spelling score relative to the image cost.
  float lexicon_weight = 1;
  /// If false, the lexicon is searched only for long words, and only if no hypothesis of the n-best
  /// list has a high spelling score.
  bool is_exhaustive = true;
  LineLanguage language = LineLanguage::kAssumed;
};

/// Returns at least one hypothesis, in descending order of probability. If `lexicon` is null, only
/// the image cost counts. `next_character` starts the following word, or is kEpsilon if unknown.
std::vector<TextHypothesis> rank_hypotheses(const Lexicon* lexicon, const BinCandidates& bins,
                                            RescoringParams params,
                                            char32_t next_character = kEpsilon);

}  // namespace ocrfast::lexicon
