// Context-free generation of correction candidates for a span of OCR text.
#pragma once

#include <unordered_map>
#include <vector>

#include "language/error_model.h"
#include "language/language_model.h"

namespace ocrfast::language {

/// Longer words are never corrected.
constexpr size_t kMaxCorrectedLength = 40;

struct CorrectionCandidate {
  Text text;  ///< In the lexicon's spelling. Multiple words are separated by spaces.
  std::vector<Term> terms;
  float error_cost;  ///< -log P(observed text | this text).
};

/// Caches its results, so use one instance per document and thread.
class CandidateGenerator {
 public:
  CandidateGenerator(const LanguageModel& model, const ErrorModel& error_model)
      : model_(model), error_model_(error_model) {}

  /// Returns the best replacements for `text` within `max_edits`, limited to those that context
  /// could make more probable than keeping the text, which costs `unigram_cost`.
  ///
  /// The result is valid for the lifetime of the generator.
  const std::vector<CorrectionCandidate>& find_candidates(TextView text, int max_edits,
                                                          float unigram_cost);

 private:
  struct ScoredCandidate {
    CorrectionCandidate candidate;
    float total_cost;  ///< Error cost plus unigram cost.
  };
  void add_similar_words(TextView observed, TextView suffix, int max_edits, float& max_cost,
                         std::vector<ScoredCandidate>& results) const;
  void add_word_splits(TextView observed, float max_cost,
                       std::vector<ScoredCandidate>& results) const;

  const LanguageModel& model_;
  const ErrorModel& error_model_;
  std::unordered_map<Text, std::vector<CorrectionCandidate>> cache_;
};

}  // namespace ocrfast::language
