// Ranking the completions of words with illegible characters.
#pragma once

#include <vector>

#include "language/completion_features.h"
#include "language/language_model.h"

namespace ocrfast::language {

constexpr size_t kMaxGappedWordLength = 64, kMaxGapCount = 12;

struct Completion {
  Text word;
  std::vector<Text> supplied;  ///< The text for each run of gaps; may be empty or punctuation.
  float probability;           ///< Normalized over the word's candidates; not calibrated.
};

struct GappedWord {
  size_t begin, end;                    ///< Code point offsets in the text.
  std::vector<Completion> completions;  ///< Best first.
  CompletionFeatures features;          ///< Of the best completion; all 0 if there is none.
};

/// Completes each word with gaps that overlaps text[begin:end], using all of `text` as context.
///
/// A word with more than kMaxGappedWordLength characters or kMaxGapCount gaps has no completions.
std::vector<GappedWord> fill_gaps(const LanguageModel& model, TextView text, size_t begin,
                                  size_t end, size_t max_completions);

}  // namespace ocrfast::language
