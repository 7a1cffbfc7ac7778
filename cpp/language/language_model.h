// The probability of a word in context: a mixture of n-gram models over one lexicon.
#pragma once

#include <array>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "language/ngram_model.h"
#include "language/spelling_model.h"
#include "language/tokens.h"
#include "lexicon/lexicon.h"

namespace ocrfast::language {

/// A token in the form that the language model scores.
struct Term {
  TokenId id = kUnknown;
  float spelling_probability = 1;  ///< P(this spelling | id).
  float oov_probability = 0;       ///< P(this spelling | an out-of-vocabulary word).
};

/// One n-gram model of the mixture.
struct MixtureComponent {
  std::shared_ptr<const NgramModel> ngrams;
  float weight;
  /// Per token id: the component's own token or word class (kUnknown if it has none), and the
  /// quantized cost of the word within that class. Both are empty if `ngrams` uses token ids.
  std::vector<uint32_t> tokens;
  std::vector<uint8_t> member_costs;
};

/// Immutable and thread-safe. Costs are negative log probabilities, in nats.
class LanguageModel {
 public:
  static constexpr size_t kMaxComponents = 4;
  using State = std::array<NgramModel::State, kMaxComponents>;

  /// `capitalization_rates` holds, per word, the fraction of mid-sentence occurrences that are
  /// capitalized, scaled to 0-255. Throws std::invalid_argument if the arguments are inconsistent.
  LanguageModel(std::shared_ptr<const lexicon::Lexicon> lexicon,
                std::vector<uint8_t> capitalization_rates, std::vector<MixtureComponent> components,
                SpellingModel spelling_model);

  const lexicon::Lexicon& lexicon() const { return *lexicon_; }
  const SpellingModel& spelling_model() const { return spelling_model_; }

  /// Accepts any word. A lexicon word followed by 's is scored as a rare spelling of that word.
  Term make_term(TextView word) const;
  Term make_term(const Token& token, TextView text) const {
    return token.is_word() ? make_term(token.get_text(text)) : Term{token.kind};
  }

  /// Returns the most frequent lexicon word with the same spelling key, or kUnknown.
  TokenId find_spelling_variant(TextView word) const;

  /// Returns the cost of `term` given `state`, and appends the term to `state`.
  float score_next(State& state, const Term& term) const;

  /// Returns the cost of `term` without context, from its count.
  float compute_unigram_cost(const Term& term) const;

  /// Returns the fraction of mid-sentence occurrences that are capitalized, from 0 to 1.
  float get_capitalization_rate(const Term& term) const;

 private:
  std::shared_ptr<const lexicon::Lexicon> lexicon_;
  std::vector<uint8_t> capitalization_rates_;
  std::vector<MixtureComponent> components_;
  SpellingModel spelling_model_;
  mutable std::once_flag spelling_index_flag_;
  mutable std::unordered_map<Text, lexicon::WordId>
      words_by_spelling_key_;  ///< Built on first use.
};

}  // namespace ocrfast::language
