#include "language/token_costs.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/cancellation.h"
#include "language/correction_candidates.h"
#include "language/literals.h"

namespace ocrfast::language {
namespace {

// Change costs: a base cost, and an additional cost per kind of word. change_filter.h has those
// that depend on the context or on the replacement.
constexpr float kBaseChangeCost = 0.5f;
constexpr float kLexiconWordChangeCost = 1.5f;
constexpr float kLexiconNameChangeCost = 2.5f;
constexpr float kUnknownNameChangeCost = 2;
constexpr float kUppercaseChangeCost = 2;
constexpr float kLeadingFragmentChangeCost = 1.5f;
constexpr float kNameSplitCost = 3;

// Keep costs. An isolated 1 is often a misrecognized I. An unknown word's cost decreases with the
// logarithm of its count in the document.
constexpr float kMixedCaseKeepCost = 4;
constexpr float kWordWithDigitKeepCost = 17;
constexpr float kIsolatedOneKeepCost = 2.5f;
constexpr float kRepetitionWeight = 1.5f;

// An unknown name is often correct, yet within two edits of a more frequent name.
constexpr float kNameEditWeight = 1.6f;

// A word with a unigram cost below kMaxUnaccentedWordCost has no valid accented form. If the ratio
// of such forms to plausible accented words exceeds kMaxSpuriousAccentRatio, the OCR engine is
// assumed to add accents.
constexpr float kMaxUnaccentedWordCost = 10.5f, kMaxSpuriousAccentRatio = 0.15f;

constexpr float kUnexpectedCapitalProbability = 0.04f;
constexpr float kMaxFrequentWordCost = 7;

bool has_digit(TextView word) { return std::any_of(word.begin(), word.end(), is_digit); }

/// Returns the case-folded word with ligatures expanded and Latin-1 accents removed.
Text remove_accents_and_ligatures(TextView word) {
  constexpr TextView kBaseLetters = U"aaaaaaæceeeeiiiiðnooooo÷ouuuuyþy";  // For U+00E0 to U+00FF.
  constexpr TextView kLigatures[] = {U"ff", U"fi", U"fl", U"ffi", U"ffl", U"st", U"st"};
  Text result;
  for (char32_t c : fold_text(word)) {
    if (c >= U'ﬀ' && c <= U'ﬆ') {
      result += kLigatures[c - U'ﬀ'];
    } else {
      result += c >= U'à' && c <= U'ÿ' ? kBaseLetters[c - U'à'] : c;
    }
  }
  return result;
}

TokenCosts score_word(const LanguageModel& model, const Document& document, TextView word) {
  TokenCosts costs{
      .term = model.make_term(word), .change_cost = kBaseChangeCost, .can_change = true};
  const LetterCase word_case = get_letter_case(word);
  if (word_case == LetterCase::kMixed) costs.keep_cost = kMixedCaseKeepCost;
  if (has_digit(word)) {
    costs.term = {};
    costs.keep_cost = kWordWithDigitKeepCost + static_cast<float>(word.size());
  } else if (costs.term.id != kUnknown) {
    costs.change_cost += is_upper(word[0]) ? kLexiconNameChangeCost : kLexiconWordChangeCost;
  } else {
    if (word_case == LetterCase::kTitle) costs.edit_weight = kNameEditWeight;
    costs.keep_cost -=
        kRepetitionWeight * std::log(std::max(document.count_occurrences(word), 1.0f));
    costs.change_cost += word_case == LetterCase::kTitle   ? kUnknownNameChangeCost
                         : word_case == LetterCase::kUpper ? kUppercaseChangeCost
                                                           : 0;
  }
  return costs;
}

/// A literal that is also a word, such as the unit in "5 in", is context like any other word.
TokenCosts score_literal(const LanguageModel& model, const Document& document, const Token& token) {
  if (!token.is_word()) return {{token.kind}};
  const TextView word = token.get_text(document.text);
  if (is_digit(word[0])) return {{kNumber}};
  const auto id = model.lexicon().find(word);
  return {{id ? kFirstWord + *id : kUnknown}};
}

TokenCosts score_token(const LanguageModel& model, const Document& document, const Token& token) {
  const TextView word = token.get_text(document.text);
  if (word == U"1") {
    return {.term = {kNumber},
            .keep_cost = kIsolatedOneKeepCost,
            .change_cost = kBaseChangeCost,
            .can_change = true};
  }
  if (!token.is_word()) return {{token.kind}};
  const bool is_symbol = word.size() == 1 && word[0] >= 0x100;
  // The lexicon uses precomposed characters, so a combining accent would count as an OCR error.
  const bool is_decomposed =
      std::any_of(word.begin(), word.end(), [](char32_t c) { return c >= 0x300 && c < 0x370; });
  // A letter that the model has never seen, such as the μ of μg, belongs to another language.
  const bool has_unknown_letter = std::ranges::any_of(word, [&](char32_t c) {
    const bool is_ligature = c >= U'ﬀ' && c <= U'ﬆ';
    return c >= 0x100 && is_letter(c) && !is_ligature &&
           !model.spelling_model().has_character(fold_char(c));
  });
  if (is_symbol || is_decomposed || has_unknown_letter || word.size() > kMaxCorrectedLength ||
      has_gap(word))
    return {};
  return score_word(model, document, word);
}

/// Prevents changes to unknown words with ligatures (ﬁnd) or plausible accents (naïve, São). These
/// characters are rare in the spelling model's training data, so almost any change would score
/// better.
void protect_accents_and_ligatures(const LanguageModel& model, const Document& document,
                                   std::vector<TokenCosts>& token_costs) {
  const auto protect_token = [&](size_t index, const Term& term) {
    token_costs[index] = {.term = term, .unigram_cost = model.compute_unigram_cost(term)};
  };
  std::vector<std::pair<size_t, Term>> plausible_words;
  size_t spurious_count = 0;
  for (size_t i = 0; i < token_costs.size(); ++i) {
    const TextView word = document.get_token_text(i);
    if (!token_costs[i].can_change || token_costs[i].term.id != kUnknown || has_digit(word) ||
        std::all_of(word.begin(), word.end(), [](char32_t c) { return fold_char(c) < 0x80; })) {
      continue;
    }
    const Text normalized = remove_accents_and_ligatures(word);
    const Term term = model.make_term(normalized);
    if (normalized.size() > word.size()) {
      protect_token(i, term);
    } else if (model.compute_unigram_cost(term) < kMaxUnaccentedWordCost) {
      spurious_count += word.size() > 2;  // Shorter words, such as à, occur in borrowed phrases.
    } else if (term.id != kUnknown || get_letter_case(word) == LetterCase::kTitle) {
      plausible_words.emplace_back(i, term);
    }
  }
  if (static_cast<float>(spurious_count) >
      kMaxSpuriousAccentRatio * static_cast<float>(plausible_words.size())) {
    return;
  }
  for (const auto& [index, term] : plausible_words) protect_token(index, term);
}

}  // namespace

std::vector<TokenCosts> compute_token_costs(const LanguageModel& model, const Document& document) {
  const TextView text = document.text;
  const std::vector<Token>& tokens = document.tokens;
  std::vector<TokenCosts> token_costs;
  const std::vector<bool> is_literal_token = find_literal_tokens(document);
  for (const Token& token : tokens) {
    throw_if_cancelled();
    TokenCosts& costs = token_costs.emplace_back(is_literal_token[token_costs.size()]
                                                     ? score_literal(model, document, token)
                                                     : score_token(model, document, token));
    costs.unigram_cost = model.compute_unigram_cost(costs.term) + costs.keep_cost;
  }
  protect_accents_and_ligatures(model, document, token_costs);
  // The first or last word may be a fragment of a word hyphenated across the text's boundary.
  if (!tokens.empty() && is_lower(text[tokens[0].begin])) {
    token_costs[0].change_cost += kLeadingFragmentChangeCost;
  }
  if (tokens.size() > 1 && tokens.back().kind == get_punctuation_id(U'-')) {
    token_costs[tokens.size() - 2].can_change = false;
  }
  return token_costs;
}

float compute_capitalization_cost(const LanguageModel& model, const Document& document,
                                  size_t token_index, std::span<const Term> intended) {
  if (intended.empty() ||
      get_letter_case(document.get_token_text(token_index)) != LetterCase::kTitle)
    return 0;
  // Many names, such as Redfern, are compounds of two words.
  const bool may_split_name =
      intended.size() > 1 && model.compute_unigram_cost(intended[0]) > kMaxFrequentWordCost;
  const float cost = may_split_name ? kNameSplitCost : 0;
  if (document.starts_sentence(token_index) || document.starts_line(token_index)) return cost;
  const float rate = model.get_capitalization_rate(intended[0]);
  return cost - std::log(std::min(rate + kUnexpectedCapitalProbability, 1.0f));
}

}  // namespace ocrfast::language
