// Context-free generation of completion candidates for a word with gaps.
#pragma once

#include <optional>
#include <vector>

#include "language/document.h"
#include "language/language_model.h"

namespace ocrfast::language {

struct CompletionCandidate {
  Text word;  ///< Case-folded, with the pattern's visible characters and without `punctuation`.
  std::vector<size_t> run_lengths;      ///< Per run of gaps, how many characters of `word` fill it.
  std::optional<char32_t> punctuation;  ///< What follows `word`, if the last gap hides punctuation.
  Term term;
  bool is_miscounted;  ///< A run hides another number of characters than it has gaps.
  float error_cost;    ///< -log P(pattern | word), minus a bonus if the document contains `word`.
  float total_cost;    ///< `error_cost` plus the unigram cost.
};

/// A maximal run of consecutive gaps in a word.
struct GapRun {
  size_t begin, size;
};

std::vector<GapRun> find_gap_runs(TextView word);

/// Returns up to `max_count` words from the lexicon, the document and the spelling model, best
/// first, followed by any variants with hidden punctuation. One run of gaps may be miscounted, a
/// visible u matches v, and a visible i matches j, and vice versa.
std::vector<CompletionCandidate> find_completion_candidates(const LanguageModel& model,
                                                            const Document& document,
                                                            TextView pattern, size_t max_count);

/// Returns the total unigram probability of the words that are exactly one edit from `pattern`.
float sum_near_match_probability(const lexicon::Lexicon& words, TextView pattern);

}  // namespace ocrfast::language
