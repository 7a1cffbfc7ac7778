#include "lexicon/spelling_score.h"

#include <algorithm>
#include <cstddef>

#include "lexicon/token_shapes.h"

namespace ocrfast::lexicon {
namespace {

// Costs in nats.
constexpr float kUnknownWordCost = 5.5f, kUnknownCharCost = 2.3f;
constexpr float kMaxUnigramCost = 17;
constexpr float kMixedCaseCost = 4, kMissingCapitalCost = 3, kDigitBesideLetterCost = 2;
constexpr float kLetterInNumberCost = 6, kPeriodBeforeLowercaseCost = 4;
constexpr float kSpaceBetweenLettersCost = 2;

constexpr float kSymbolInWordCost = 2, kUnitWithoutSpaceCost = 4;
constexpr size_t kMaxShortQuantityDigits = 3;
constexpr TextView kUnusualInnerSymbols = U"|!\\~^`?«»%¢£¥€†®©§¶";

// A capital O or I is probably a digit among this many digits, even in a line of codes.
constexpr float kCapitalInNumberCost = 4;
constexpr size_t kMinNumberDigits = 3;

// A token is a hexadecimal string with errors if it is long and few of its characters are invalid.
constexpr float kNonHexCharCost = 6;
constexpr size_t kMinHexLength = 7, kMinCharsPerHexError = 6;

// Subtracted from the gain of a lexicon word that replaces a code: in a line of codes, or another.
constexpr float kCodeLineWordCost = 8, kCodeToWordCost = 1;

// A word with a higher gain is long enough to be split off a code or an unknown word.
constexpr float kMinSplitGain = 8;

// An accent is probably noise in a line of the lexicon's language.
constexpr float kSpuriousAccentCost = 2;
// The weight of a word's gain against weak evidence of another language, such as its own accent.
constexpr float kPossiblyForeignWeight = 0.25f;

bool contains_char(TextView characters, char32_t c) { return characters.find(c) != TextView::npos; }

bool is_hex_letter(char32_t c) { return c >= U'a' && c <= U'f'; }

/// Whether the only letters of `text` are O and I, and it has at least `min_digit_count` digits.
bool is_like_number(TextView text, size_t min_digit_count) {
  const size_t digit_count = std::ranges::count_if(text, is_digit);
  return digit_count >= min_digit_count && std::ranges::none_of(text, [](char32_t c) {
           return is_letter(c) && !contains_char(U"OI", c);
         });
}

/// Returns the penalty for an uppercase code that is a part of `token`.
float compute_code_cost(TextView part, TextView token) {
  // A serial number such as AB-12345C has a prefix and a check letter.
  if (part.size() < token.size() && is_letter(token.front()) && is_letter(part.back())) return 0;
  const size_t number_length = std::min(part.find_first_not_of(U"0123456789OI"), part.size());
  const TextView number = part.substr(0, number_length), suffix = part.substr(number_length);
  const bool is_word_like = suffix.size() > 2 && std::ranges::none_of(suffix, is_digit);
  const bool has_letter_in_number = is_digit(part[0]) && !std::ranges::all_of(number, is_digit) &&
                                    (suffix.empty() || is_unit(suffix) || is_word_like);
  return has_letter_in_number ? kLetterInNumberCost : kDigitBesideLetterCost;
}

/// Returns the penalty for the letters and digits of a part that has both.
float compute_digit_cost(TextView part) {
  float cost = 0;
  for (size_t i = 1; i < part.size(); ++i) {
    if (is_digit(part[i - 1]) == is_digit(part[i])) continue;
    const char32_t letter = is_digit(part[i]) ? part[i - 1] : part[i];
    const bool is_like_digit = is_digit(part[0]) && contains_char(U"oOlIi", letter);
    cost = std::max(cost, is_like_digit ? kLetterInNumberCost : kDigitBesideLetterCost);
  }
  return cost;
}

float compute_case_cost(TextView word, TextView lexicon_word) {
  const LetterCase letter_case = get_letter_case(word);
  if (letter_case == LetterCase::kMixed) return word == lexicon_word ? 0 : kMixedCaseCost;
  return letter_case == LetterCase::kLower && !lexicon_word.empty() && is_upper(lexicon_word[0])
             ? kMissingCapitalCost
             : 0;
}

/// Adds `word` to `score` and returns true if the lexicon has it.
bool add_lexicon_word(const Lexicon& lexicon, TextView word, SpellingScore& score) {
  auto id = lexicon.find(word);
  if (!id) id = lexicon.find(word = strip_possessive(word));
  if (!id) return false;
  const float unknown_cost = kUnknownWordCost + kUnknownCharCost * static_cast<float>(word.size());
  const float log_odds =
      std::max(unknown_cost - std::min(lexicon.compute_unigram_cost(*id), kMaxUnigramCost), 0.0f);
  // A word that the lexicon has as a proper name must not score below an unknown word.
  const float shape_cost = compute_case_cost(word, {});
  score.word_score +=
      std::max(log_odds + shape_cost - compute_case_cost(word, lexicon.word(*id)), 0.0f);
  score.shape_cost += shape_cost;
  score.unknown_part_count += log_odds == 0 && !is_unit(word);
  return true;
}

/// Adds `token` to `score` and returns true if it is a hash or a UUID, perhaps with a few errors.
bool add_hexadecimal_token(TextView token, SpellingScore& score) {
  if (token.size() < kMinHexLength) return false;
  size_t error_count = 0, boundary_count = 0;
  for (size_t i = 0; i < token.size(); ++i) {
    error_count += !is_digit(token[i]) && !is_hex_letter(token[i]) && token[i] != U'-';
    boundary_count += i > 0 && ((is_digit(token[i - 1]) && is_hex_letter(token[i])) ||
                                (is_hex_letter(token[i - 1]) && is_digit(token[i])));
  }
  if (boundary_count < 2 || kMinCharsPerHexError * error_count > token.size()) return false;
  score.shape_cost += kNonHexCharCost * static_cast<float>(error_count);
  ++score.unknown_part_count, ++score.code_count;
  return true;
}

void add_unknown_part(const Lexicon& lexicon, TextView part, TextView token, SpellingScore& score) {
  const size_t digit_count = std::ranges::count_if(part, is_digit);
  if (digit_count == part.size()) return;
  if (is_unit(part)) return;
  ++score.unknown_part_count;
  if (digit_count == 0) {
    const float case_cost = compute_case_cost(part, {});
    if (case_cost > 0 && !is_camel_case_compound(lexicon, part)) {
      score.shape_cost += case_cost;
    }
    return;
  }
  if (is_uppercase_code(part) && is_like_number(token, kMinNumberDigits)) {
    score.shape_cost += kCapitalInNumberCost;
    return;
  }
  const bool has_unit = is_quantity(part) && part.back() != U'l';  // Such an l is more often a 1.
  score.short_quantity_count += has_unit && digit_count <= kMaxShortQuantityDigits;
  score.code_count += has_unit || is_uppercase_code(part);
  if (is_uppercase_code(part)) {
    score.code_cost += compute_code_cost(part, token);
  } else if (!has_unit) {
    score.shape_cost += compute_case_cost(part, {}) + compute_digit_cost(part);
  }
}

/// `token` contains no space and has no outer punctuation.
void add_token(const Lexicon& lexicon, TextView token, SpellingScore& score) {
  if (add_lexicon_word(lexicon, token, score) || add_hexadecimal_token(token, score)) return;
  // Such a symbol does not join words, and must not gain by splitting a short word off a long one.
  bool is_compound = true;
  for (size_t i = 1; i + 1 < token.size(); ++i) {
    if (is_alphanumeric(token[i]) || !contains_char(kUnusualInnerSymbols, token[i]) ||
        !is_alphanumeric(token[i - 1]) || !is_alphanumeric(token[i + 1])) {
      continue;
    }
    score.shape_cost += kSymbolInWordCost;
    is_compound = false;
  }
  score.has_address |= contains_char(token, U'@') || token.find(U"://") != TextView::npos;
  for (size_t begin = 0, end; begin < token.size(); begin = end + 1) {
    for (end = begin; end < token.size(); ++end) {
      if (!is_alphanumeric(token[end]) && !is_apostrophe(token[end])) break;
    }
    const TextView part = token.substr(begin, end - begin);
    if (is_compound && part.size() < token.size() && add_lexicon_word(lexicon, part, score))
      continue;
    add_unknown_part(lexicon, part, token, score);
  }
}

/// Adjusts the difference of two word scores to the probability of a lexicon word in `language`.
float weigh_word_gain(float gain, const SpellingScore& observed, const SpellingScore& candidate,
                      LineLanguage language) {
  if (language == LineLanguage::kAssumed) return gain;
  if (language == LineLanguage::kForeign) return 0;
  if (language == LineLanguage::kPossiblyForeign) gain *= kPossiblyForeignWeight;
  if (gain <= 0) return gain;
  if (observed.code_count > 0) {
    gain -= language == LineLanguage::kCodes ? kCodeLineWordCost : kCodeToWordCost;
  }
  if (language != LineLanguage::kLexicon &&
      candidate.non_ascii_letter_count < observed.non_ascii_letter_count) {
    gain *= kPossiblyForeignWeight;
  }
  return std::max(gain, 0.0f);
}

}  // namespace

SpellingScore compute_spelling_score(const Lexicon& lexicon, TextView text) {
  SpellingScore score;
  for (char32_t c : text) {
    const bool is_word_char = is_alphanumeric(c);
    ++(is_word_char ? score.alphanumeric_count : score.separator_count);
    score.non_ascii_letter_count += is_word_char && c > U'z';
  }
  while (!text.empty()) {
    TextView token = text.substr(0, text.find(U' '));
    text.remove_prefix(std::min(token.size() + 1, text.size()));
    if (!token.empty() && !text.empty() && is_letter(token.back()) && is_letter(text[0])) {
      score.space_cost += kSpaceBetweenLettersCost;
    }
    token = strip_punctuation(token);
    if (!token.empty()) add_token(lexicon, token, score);
  }
  return score;
}

float compute_spelling_gain(const SpellingScore& observed, const SpellingScore& candidate,
                            LineLanguage language) {
  const float word_gain =
      weigh_word_gain(candidate.word_score - observed.word_score, observed, candidate, language);
  float gain = word_gain + observed.shape_cost - candidate.shape_cost;
  if (language != LineLanguage::kCodes) gain += observed.code_cost - candidate.code_cost;
  if (language != LineLanguage::kForeign) gain += observed.space_cost - candidate.space_cost;
  if (language == LineLanguage::kLexicon &&
      candidate.non_ascii_letter_count < observed.non_ascii_letter_count) {
    gain += kSpuriousAccentCost;
  }
  const bool is_fragmented = candidate.separator_count > observed.separator_count ||
                             candidate.alphanumeric_count < observed.alphanumeric_count;
  if (!is_fragmented || language == LineLanguage::kAssumed) return gain;
  if (observed.has_address) return std::min(gain, 0.0f);
  const bool has_fewer_unknown_parts =
      candidate.unknown_part_count < std::max<size_t>(observed.unknown_part_count, 1);
  const bool finds_word = word_gain > kMinSplitGain ||
                          (has_fewer_unknown_parts && word_gain > 0 &&
                           (observed.code_count == 0 || language == LineLanguage::kLexicon));
  if (finds_word) return gain;
  // A number and its unit are more often separate, and a space between them changes no value.
  const bool separates_unit = observed.short_quantity_count > candidate.short_quantity_count &&
                              candidate.unknown_part_count < observed.unknown_part_count &&
                              candidate.alphanumeric_count == observed.alphanumeric_count;
  return separates_unit ? kUnitWithoutSpaceCost : std::min(gain, 0.0f);
}

bool contains_token(const Lexicon& lexicon, TextView token) {
  return lexicon.find(strip_possessive(strip_punctuation(token))).has_value();
}

float compute_period_cost(TextView text, char32_t next_character) {
  return text.size() > 4 && text.back() == U'.' && is_lower(next_character)
             ? kPeriodBeforeLowercaseCost
             : 0;
}

}  // namespace ocrfast::lexicon
