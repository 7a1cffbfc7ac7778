#include "language/literals.h"

#include <algorithm>

#include "lexicon/token_shapes.h"

namespace ocrfast::language {
namespace {

size_t count_any_of(TextView characters, TextView text) {
  return std::count_if(text.begin(), text.end(),
                       [&](char32_t c) { return characters.find(c) != TextView::npos; });
}

/// Matches 1,050, B12, 1a, 5th and 10kg. Only a leading 0 or 1 can be a misrecognized letter.
bool is_number_or_code(TextView word) {
  const size_t digit_count = std::count_if(word.begin(), word.end(), is_digit);
  if (digit_count == 0 || word.size() == 1) return false;
  if (digit_count > 2 || 2 * digit_count > word.size() || word == U"1st") return true;
  const bool is_figure_label =
      word.size() == 2 && word[0] == U'1' && to_lower(word[1]) >= U'a' && to_lower(word[1]) <= U'e';
  if (is_figure_label) return true;
  if (is_upper(word[0])) return is_digit(word.back());
  return is_digit(word[0]) && word.size() < 5 && (word[0] > U'1' || digit_count > 1);
}

/// Matches domains and file names: a dot followed by two to four lowercase letters.
bool has_extension(TextView word) {
  for (size_t dot = 2; dot < word.size(); ++dot) {
    if (word[dot] != U'.' || !is_alphanumeric(word[dot - 1])) continue;
    size_t end = dot + 1;
    while (end < word.size() && is_lower(word[end])) ++end;
    if (end > dot + 2 && end <= dot + 5) return true;
  }
  return false;
}

/// Whether the character at `index` is next to a digit, so that it joins two parts of a number.
bool is_number_separator(TextView text, size_t index, size_t digit_index) {
  return digit_index < text.size() && is_digit(text[digit_index]) &&
         TextView(U".,:/-–×x^").find(text[index]) != TextView::npos;
}

/// Whether the digits that start or end `token` continue a number, as in 2.5mg, -1, $1 or 1%.
bool is_part_of_number(TextView text, const Token& token) {
  const auto has_char = [&](size_t index, TextView characters) {
    return index < text.size() && characters.find(text[index]) != TextView::npos;
  };
  // An index of -1 or -2 wraps around and fails the bounds checks.
  const size_t before = token.begin - 1;
  if (is_digit(text[token.begin]) && token.begin > 0 &&
      (is_number_separator(text, before, before - 1) || has_char(before, U"$£€¥₹#±−<>≤≥§"))) {
    return true;
  }
  return is_digit(text[token.end - 1]) && token.end < text.size() &&
         (is_number_separator(text, token.end, token.end + 1) || has_char(token.end, U"%‰°½¼¾"));
}

/// Whether tokens `index` and `index + 1` are a number and its unit, as in 50 mg.
bool starts_spaced_quantity(const Document& document, size_t index) {
  const size_t size = document.tokens.size();
  if (document.tokens[index].kind != kNumber || index + 1 == size) return false;
  const TextView separator = document.get_separator(index, index + 1);
  if (separator.size() != 1 || !is_space(separator[0])) return false;
  return lexicon::is_unit(document.get_token_text(index + 1));
}

}  // namespace

bool is_literal(TextView chunk) {
  const TextView word = strip_punctuation(chunk);
  const bool is_function_call = count_any_of(U"([", word) > 0 && count_any_of(U")]", chunk) > 0;
  const bool has_ansi_escape = chunk.find(U'\x1B') != TextView::npos;
  const bool is_abbreviation = word.size() == 3 && word[1] == U'/';  // Such as w/o and I/O.
  // Soft hyphens and zero-width characters come from typesetting, not from OCR, and tokenization
  // would split the word at them.
  const bool has_invisible_chars = count_any_of(U"\u00AD\u200B\u200C\u200D\u2060", word) > 0;
  return is_function_call || has_ansi_escape || is_abbreviation || has_invisible_chars ||
         count_any_of(U"/\\", chunk) > 1 || count_any_of(U"@_=+", word) > 0 ||
         count_any_of(U"\u00B5", chunk) > 0 || is_number_or_code(word) || has_extension(word);
}

std::vector<bool> find_literal_tokens(const Document& document) {
  const TextView text = document.text;
  std::vector<bool> is_literal_token(document.tokens.size());
  size_t chunk_end = 0;
  bool is_in_literal = false;
  for (size_t i = 0; i < document.tokens.size(); ++i) {
    const Token& token = document.tokens[i];
    if (token.begin >= chunk_end) {
      size_t begin = token.begin;
      while (begin > 0 && !is_space(text[begin - 1])) --begin;
      chunk_end = std::find_if(text.begin() + begin, text.end(), is_space) - text.begin();
      is_in_literal = is_literal(text.substr(begin, chunk_end - begin));
    }
    const TextView word = token.get_text(text);
    // The denominator of a unit, as in mg/dl, is a unit too.
    const bool is_denominator =
        i > 0 && is_literal_token[i - 1] && document.get_separator(i - 1, i) == U"/";
    if (is_in_literal || is_denominator || is_number_or_code(word) || lexicon::is_quantity(word) ||
        is_part_of_number(text, token)) {
      is_literal_token[i] = true;
    }
    if (starts_spaced_quantity(document, i)) is_literal_token[i] = is_literal_token[i + 1] = true;
  }
  return is_literal_token;
}

}  // namespace ocrfast::language
