// Locale-independent character classification and case mapping for every script.
//
// ASCII is handled inline. Other code points use unicode_tables.inc, which
// tools/generate_unicode_tables.py generates from the Unicode Character Database.
#pragma once

#include <string>
#include <string_view>

namespace ocrfast {

using Text = std::u32string;
using TextView = std::u32string_view;

namespace unicode_detail {

constexpr char32_t kAsciiEnd = 0x80;

bool look_up_is_letter(char32_t c);
char32_t look_up_lowercase(char32_t c);
char32_t look_up_uppercase(char32_t c);
char32_t look_up_folded(char32_t c);

}  // namespace unicode_detail

/// True for the ASCII digits only.
constexpr bool is_digit(char32_t c) { return c >= U'0' && c <= U'9'; }
constexpr bool is_apostrophe(char32_t c) { return c == U'\'' || c == U'’'; }
constexpr bool is_line_break(char32_t c) {
  return (c >= U'\n' && c <= U'\r') || c == 0x85 || c == 0x2028 || c == 0x2029;
}
constexpr bool is_space(char32_t c) {
  return c == U' ' || c == U'\t' || is_line_break(c) || c == 0xA0 || (c >= 0x2000 && c <= 0x200A) ||
         c == 0x202F || c == 0x3000;
}

/// True for letters and for the other code points that must not split a word: combining marks,
/// non-ASCII digits and private-use characters. False for µ, ª and º, which are used as symbols.
inline bool is_letter(char32_t c) {
  if (c < unicode_detail::kAsciiEnd) return (c | 0x20) >= U'a' && (c | 0x20) <= U'z';
  return unicode_detail::look_up_is_letter(c);
}
inline bool is_alphanumeric(char32_t c) { return is_letter(c) || is_digit(c); }

/// The case mappings return `c` if it maps to several code points (ß to SS), or from outside ASCII
/// into ASCII (ſ to S).
inline char32_t to_lower(char32_t c) {
  if (c < unicode_detail::kAsciiEnd) return c >= U'A' && c <= U'Z' ? c + 32 : c;
  return unicode_detail::look_up_lowercase(c);
}
inline char32_t to_upper(char32_t c) {
  if (c < unicode_detail::kAsciiEnd) return c >= U'a' && c <= U'z' ? c - 32 : c;
  return unicode_detail::look_up_uppercase(c);
}

inline bool is_upper(char32_t c) { return to_lower(c) != c; }
inline bool is_lower(char32_t c) { return to_upper(c) != c; }

/// Returns the form for case-insensitive comparison: lowercase, with variants such as ς, ſ and ’
/// mapped to σ, s and '.
inline char32_t fold_char(char32_t c) {
  return c < unicode_detail::kAsciiEnd ? to_lower(c) : unicode_detail::look_up_folded(c);
}

inline Text fold_text(TextView text) {
  Text result(text);
  for (char32_t& c : result) c = fold_char(c);
  return result;
}

/// Removes leading and trailing characters that are not alphanumeric.
inline TextView strip_punctuation(TextView word) {
  while (!word.empty() && !is_alphanumeric(word.front())) word.remove_prefix(1);
  while (!word.empty() && !is_alphanumeric(word.back())) word.remove_suffix(1);
  return word;
}

/// Removes a trailing 's.
inline TextView strip_possessive(TextView word) {
  const size_t size = word.size();
  const bool is_possessive =
      size > 2 && is_apostrophe(word[size - 2]) && fold_char(word[size - 1]) == U's';
  return is_possessive ? word.substr(0, size - 2) : word;
}

enum class LetterCase { kLower, kTitle, kUpper, kMixed };

/// A single uppercase letter is kTitle, which also allows one after an apostrophe, as in O'Neill.
LetterCase get_letter_case(TextView word);

/// Returns `word` in `letter_case`; kMixed returns it unchanged. A word-final σ becomes ς.
Text apply_letter_case(TextView word, LetterCase letter_case);

}  // namespace ocrfast
