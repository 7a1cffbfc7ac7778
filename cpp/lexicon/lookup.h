// The case-sensitive, ranked search that implements Lexicon.lookup.
#pragma once

#include <optional>
#include <vector>

#include "core/unicode.h"
#include "lexicon/confusions.h"
#include "lexicon/lexicon.h"

namespace ocrfast::lexicon {

struct WordMatch {
  WordId word;
  float edits;
};

struct LookupOptions {
  float max_edits = 2;
  std::optional<char32_t> wildcard = std::nullopt;  ///< Matches any one character at no cost.
  const Confusions* confusions = nullptr;           ///< If null, every edit costs 1.
};

/// Returns every word within `options.max_edits`, by ascending distance, then descending count.
/// Throws std::invalid_argument if `word` is longer than kMaxWordLength or max_edits is negative.
std::vector<WordMatch> look_up_word(const Lexicon& lexicon, TextView word,
                                    const LookupOptions& options);

}  // namespace ocrfast::lexicon
