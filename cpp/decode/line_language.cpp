#include "decode/line_language.h"

#include <algorithm>

#include "lexicon/token_shapes.h"

namespace ocrfast::decode {

void LineLanguageClassifier::add_word(TextView word, bool is_clear,
                                      bool has_clear_non_ascii_letter) {
  // A single Greek letter is a symbol, and a capitalized word may be a name in any language.
  if (has_clear_non_ascii_letter && word.size() > 1 && !lexicon_.find(word)) {
    const bool is_name = get_letter_case(word) == LetterCase::kTitle;
    foreign_word_count_ += is_name ? 1 : params_.min_word_count;
    return;
  }
  if (std::ranges::any_of(word, is_digit)) {
    code_count_ += lexicon::is_uppercase_code(word);
    return;
  }
  const bool is_long = word.size() >= params_.min_word_length;
  const bool is_clear_common_word = is_clear && is_long && is_lower(word[0]);
  const auto id = lexicon_.find(word);
  if (!id) {
    foreign_word_count_ += is_clear_common_word;
    return;
  }
  const bool is_function_word =
      word.size() > 2 && lexicon_.compute_unigram_cost(*id) < params_.max_function_word_cost;
  lexicon_word_count_ += is_long || is_function_word;
  clear_lexicon_word_count_ += is_clear_common_word || is_function_word;
}

lexicon::LineLanguage LineLanguageClassifier::get_language() const {
  using enum lexicon::LineLanguage;
  if (static_cast<float>(foreign_word_count_) >
      params_.max_foreign_ratio * static_cast<float>(clear_lexicon_word_count_)) {
    return foreign_word_count_ >= params_.min_word_count ? kForeign : kPossiblyForeign;
  }
  if (code_count_ >= std::max(params_.min_word_count, lexicon_word_count_)) return kCodes;
  return lexicon_word_count_ >= params_.min_word_count ? kLexicon : kUnknown;
}

}  // namespace ocrfast::decode
