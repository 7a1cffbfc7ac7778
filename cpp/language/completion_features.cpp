#include "language/completion_features.h"

#include <algorithm>
#include <cmath>

namespace ocrfast::language {
namespace {

constexpr size_t kGapWindowRadius = 12;  // Tokens on each side.

// In nats. Candidates within kAlternativeMargin of the best count as alternatives.
constexpr float kMaxMargin = 8, kAlternativeMargin = 5, kMaxWordCost = 25, kMaxContextCost = 6;

/// Counts the other gapped and missing words near a token. Damaged parts of a page also have more
/// transcription errors.
float count_nearby_gaps(const Document& document, size_t token_index) {
  float count = 0;
  for (size_t i = token_index - std::min(token_index, kGapWindowRadius);
       i <= token_index + kGapWindowRadius && i < document.tokens.size(); ++i) {
    count += i != token_index &&
             (document.tokens[i].kind == kUnknown || has_gap(document.get_token_text(i)));
  }
  return count;
}

/// Returns the cost of `term` and the next token given the previous token, minus the context-free
/// cost of the next token.
float compute_surprisal(const LanguageModel& model, const Document& document, size_t token_index,
                        const Term& term) {
  const auto make_term = [&](size_t i) {
    return i < document.tokens.size() ? model.make_term(document.tokens[i], document.text) : Term{};
  };
  LanguageModel::State state{}, empty_state{};
  model.score_next(state, make_term(token_index - 1));
  const float cost = model.score_next(state, term);
  const Term next = make_term(token_index + 1);
  return std::min(cost, kMaxWordCost) + model.score_next(state, next) -
         model.score_next(empty_state, next);
}

}  // namespace

CompletionFeatures compute_completion_features(const LanguageModel& model, const Document& document,
                                               size_t token_index, const CompletionCandidate& best,
                                               float best_probability,
                                               std::span<const float> costs) {
  const TextView pattern = document.get_token_text(token_index);
  const float probability = std::clamp(best_probability, 1e-4f, 1 - 1e-4f);
  const auto alternative_count = std::count_if(
      costs.begin(), costs.end(), [&](float cost) { return cost < costs[0] + kAlternativeMargin; });
  const auto gap_count = static_cast<float>(std::count(pattern.begin(), pattern.end(), kGap));
  const float visible_count = static_cast<float>(pattern.size()) - gap_count;
  const float unigram_cost = std::min(model.compute_unigram_cost(best.term), kMaxWordCost);
  const float expected_count = static_cast<float>(document.tokens.size()) * std::exp(-unigram_cost);
  const float near_match_probability = sum_near_match_probability(model.lexicon(), pattern);
  const float surprisal = compute_surprisal(model, document, token_index, best.term);
  return {std::log(probability / (1 - probability)),
          costs.size() > 1 ? std::min(costs[1] - costs[0], kMaxMargin) : kMaxMargin,
          std::log(static_cast<float>(alternative_count)),
          std::log(gap_count),
          std::log1p(visible_count),
          unigram_cost / 10,
          std::log1p(near_match_probability * std::exp(unigram_cost)) / 4,
          static_cast<float>(best.term.spelling_probability < 1),
          static_cast<float>(best.is_miscounted),
          static_cast<float>(pattern.back() == kGap),
          static_cast<float>(is_upper(pattern[0])),
          std::log(probability),
          std::log1p(count_nearby_gaps(document, token_index)),
          std::min(surprisal - unigram_cost, kMaxContextCost) / 4,
          std::log((document.count_occurrences(best.word) + 0.5f) / (expected_count + 0.5f))};
}

}  // namespace ocrfast::language
