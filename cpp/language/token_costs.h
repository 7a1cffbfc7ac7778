// The prior costs of keeping and of changing each token of an OCR text.
#pragma once

#include <span>
#include <vector>

#include "language/document.h"
#include "language/language_model.h"

namespace ocrfast::language {

/// A word with a higher unigram cost, in nats, is rare.
constexpr float kMinRareWordCost = 11.5f;

/// Costs are in nats.
struct TokenCosts {
  Term term;
  float keep_cost = 0;     ///< Added to the language model's cost if the token is kept.
  float change_cost = 0;   ///< Added if the token is changed.
  float edit_weight = 1;   ///< Multiplies the error cost of a change.
  float unigram_cost = 0;  ///< The cost of keeping the token without context, with `keep_cost`.
  bool can_change = false;

  bool is_rare() const { return unigram_cost > kMinRareWordCost; }
};

/// Returns one entry per token. Literals (see literals.h) cannot change.
std::vector<TokenCosts> compute_token_costs(const LanguageModel& model, const Document& document);

/// Returns the cost of replacing a title-case token with the words `intended`, which is high if
/// they are rarely capitalized. Returns 0 for a token in any other case.
float compute_capitalization_cost(const LanguageModel& model, const Document& document,
                                  size_t token_index, std::span<const Term> intended);

}  // namespace ocrfast::language
