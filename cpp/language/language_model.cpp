#include "language/language_model.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

#include "language/size_check.h"
#include "language/spelling_key.h"

namespace ocrfast::language {
namespace {

constexpr float kPossessiveProbability = 0.02f;

// The fraction of words that are out of vocabulary, and the fraction of those that are capitalized.
constexpr float kOovRate = 0.015f;
constexpr float kOovCapitalizationRate = 0.6f;

// Prevents float underflow in products of probabilities, for long or improbable words.
constexpr float kMaxSpellingCost = 60;

/// Error messages use the array names of the model file.
void validate_component(const MixtureComponent& component, size_t index, size_t token_id_count) {
  const std::string suffix = std::to_string(index);
  if (!component.ngrams) throw std::invalid_argument("ngrams must not be null");
  if (!(component.weight > 0 && component.weight <= 1)) {
    throw std::invalid_argument("weights[" + suffix + "] must be in (0, 1], not " +
                                std::to_string(component.weight));
  }
  const size_t vocabulary_size = component.ngrams->vocabulary_size();
  if (component.tokens.empty()) {
    check_size("part" + suffix + "/0.costs", vocabulary_size, token_id_count);
    return;
  }
  check_size("tokens" + suffix, component.tokens.size(), token_id_count);
  check_size("member_costs" + suffix, component.member_costs.size(), token_id_count);
  const uint32_t max_token = *std::max_element(component.tokens.begin(), component.tokens.end());
  if (max_token >= vocabulary_size) {
    throw std::invalid_argument("tokens" + suffix + " contains " + std::to_string(max_token) +
                                ", expected values below " + std::to_string(vocabulary_size));
  }
}

}  // namespace

LanguageModel::LanguageModel(std::shared_ptr<const lexicon::Lexicon> lexicon,
                             std::vector<uint8_t> capitalization_rates,
                             std::vector<MixtureComponent> components, SpellingModel spelling_model)
    : lexicon_(std::move(lexicon)),
      capitalization_rates_(std::move(capitalization_rates)),
      components_(std::move(components)),
      spelling_model_(std::move(spelling_model)) {
  if (!lexicon_) throw std::invalid_argument("lexicon must not be null");
  check_size("capitals", capitalization_rates_.size(), lexicon_->size());
  if (components_.empty() || components_.size() > kMaxComponents) {
    throw std::invalid_argument("components must have 1 to " + std::to_string(kMaxComponents) +
                                " elements, not " + std::to_string(components_.size()));
  }
  for (size_t i = 0; i < components_.size(); ++i) {
    validate_component(components_[i], i, kFirstWord + lexicon_->size());
  }
}

Term LanguageModel::make_term(TextView word) const {
  if (has_gap(word)) return {};
  if (const auto id = lexicon_->find(word)) return {kFirstWord + *id};
  if (const auto id = lexicon_->find(strip_possessive(word))) {
    return {kFirstWord + *id, kPossessiveProbability};
  }
  return {kUnknown, 0, std::exp(-std::min(spelling_model_.compute_cost(word), kMaxSpellingCost))};
}

TokenId LanguageModel::find_spelling_variant(TextView word) const {
  std::call_once(spelling_index_flag_, [this] {
    words_by_spelling_key_.reserve(lexicon_->size());
    for (lexicon::WordId id = 0; id < lexicon_->size(); ++id) {
      lexicon::WordId& most_frequent =
          words_by_spelling_key_.try_emplace(compute_spelling_key(lexicon_->word(id)), id)
              .first->second;
      if (lexicon_->count(id) > lexicon_->count(most_frequent)) most_frequent = id;
    }
  });
  const auto entry = words_by_spelling_key_.find(compute_spelling_key(word));
  return entry == words_by_spelling_key_.end() ? kUnknown : kFirstWord + entry->second;
}

float LanguageModel::score_next(State& state, const Term& term) const {
  double probability = 1e-45;
  for (size_t i = 0; i < components_.size(); ++i) {
    const MixtureComponent& component = components_[i];
    const uint32_t token = component.tokens.empty() ? term.id : component.tokens[term.id];
    float spelling_probability = term.spelling_probability;
    if (token == kUnknown) {
      spelling_probability =
          term.oov_probability + (term.id == kUnknown ? term.spelling_probability : 0);
    } else if (term.oov_probability > 0 && i == 0) {
      // The out-of-vocabulary model can also generate a lexicon word. The first component's
      // estimate of that probability is used for the whole mixture.
      NgramModel::State scratch_state = state[i];
      probability +=
          term.oov_probability * std::exp(-component.ngrams->score_next(scratch_state, kUnknown));
    }
    float cost = component.ngrams->score_next(state[i], token);
    if (token != kUnknown && !component.tokens.empty()) {
      cost += kCostStep * component.member_costs[term.id];
    }
    probability += double{component.weight} * spelling_probability * std::exp(-cost);
  }
  return static_cast<float>(-std::log(probability));
}

float LanguageModel::compute_unigram_cost(const Term& term) const {
  const float id_probability = term.id >= kFirstWord
                                   ? std::exp(-lexicon_->compute_unigram_cost(term.id - kFirstWord))
                                   : kOovRate;
  return -std::log(id_probability * term.spelling_probability + kOovRate * term.oov_probability +
                   1e-35f);
}

float LanguageModel::get_capitalization_rate(const Term& term) const {
  return term.id >= kFirstWord ? capitalization_rates_[term.id - kFirstWord] / 255.0f
                               : kOovCapitalizationRate;
}

}  // namespace ocrfast::language
