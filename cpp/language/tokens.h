// Tokenization into the words, numbers and punctuation of the language model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/unicode.h"

namespace ocrfast::language {

/// The placeholder for one illegible character.
constexpr char32_t kGap = U'•';

/// Word ids start at kFirstWord and follow the order of the lexicon.
using TokenId = uint32_t;
constexpr TextView kPunctuation = U",.;:?!-()&";
constexpr TokenId kUnknown = 0, kNumber = 1, kFirstPunctuation = 2, kFirstWord = 16;

/// `character` must be in kPunctuation.
constexpr TokenId get_punctuation_id(char32_t character) {
  return kFirstPunctuation + static_cast<TokenId>(kPunctuation.find(character));
}

constexpr bool ends_sentence(TokenId id) {
  return id == get_punctuation_id(U'.') || id == get_punctuation_id(U'?') ||
         id == get_punctuation_id(U'!');
}

struct Token {
  size_t begin, end;  ///< Code point offsets in the text.
  TokenId kind;  ///< kFirstWord for any word; kUnknown for a missing word or span, as in 〈◊〉.

  bool is_word() const { return kind == kFirstWord; }
  bool is_punctuation() const { return kind >= kFirstPunctuation && kind < kFirstWord; }
  TextView get_text(TextView text) const { return text.substr(begin, end - begin); }
};

/// A word is a run of letters, digits and gaps, including its inner apostrophes. Quotation marks
/// and other symbols that are not in kPunctuation are skipped.
std::vector<Token> tokenize(TextView text);

inline bool has_gap(TextView word) { return word.find(kGap) != TextView::npos; }

inline Text remove_spaces(TextView text) {
  Text result(text);
  std::erase(result, U' ');
  return result;
}

}  // namespace ocrfast::language
