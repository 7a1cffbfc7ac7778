#include "layout/text_properties.h"

#include <algorithm>
#include <iterator>

namespace ocrfast::layout {
namespace {

constexpr TextView kBullets = U"•·●○◦■□▪▫◆♦►▶‣⁃-–—*+»>✓";
constexpr TextView kPlaceholders = U"-–—−.·*…";

bool consists_of(TextView text, TextView characters) {
  return !text.empty() && text.find_first_not_of(characters) == TextView::npos;
}

}  // namespace

int count_display_columns(TextView text) {
  return static_cast<int>(std::ssize(text) + std::ranges::count_if(text, is_cjk));
}

int count_prose_words(TextView word) {
  if (std::ranges::none_of(word, is_letter)) return 0;
  constexpr int kCharactersPerWord = 3;
  return 1 + static_cast<int>(std::ranges::count_if(word, is_unspaced)) / kCharactersPerWord;
}

bool is_numeric(TextView text) {
  const auto digit_count = std::ranges::count_if(text, is_digit);
  return digit_count > 0 ? digit_count >= std::ranges::count_if(text, is_letter)
                         : consists_of(text, kPlaceholders);
}

bool is_leader(TextView word) { return word.size() > 1 && consists_of(word, U".·…"); }

bool is_bullet(TextView word) { return word.size() == 1 && consists_of(word, kBullets); }

bool is_enumerator(TextView word) {
  if (word.size() < 2 || TextView(U".)]").find(word.back()) == TextView::npos) return false;
  word.remove_suffix(1);
  if (word.front() == U'(' || word.front() == U'[') word.remove_prefix(1);
  constexpr size_t kMaxNumberLength = 3, kMaxRomanLength = 4;
  const TextView last_number = word.substr(word.rfind(U'.') + 1);
  return (consists_of(word, U"0123456789.") && !last_number.empty() &&
          last_number.size() <= kMaxNumberLength) ||
         (word.size() == 1 && is_letter(word[0])) ||
         (word.size() <= kMaxRomanLength &&
          (consists_of(word, U"ivx") || consists_of(word, U"IVX")));
}

bool is_section_number(TextView word) {
  const size_t dot = word.find(U'.');
  return consists_of(word, U"0123456789.") && dot >= 1 && dot <= 2 && dot + 1 < word.size() &&
         word[0] != U'0' && word[dot + 1] != U'0';
}

bool ends_with_hyphen(TextView text) {
  return text.size() > 1 && is_letter(text[text.size() - 2]) &&
         TextView(U"-‐\u00AD¬").find(text.back()) != TextView::npos;
}

bool needs_space(TextView before, TextView after) {
  return !before.empty() && !after.empty() &&
         !(is_unspaced(before.back()) && is_unspaced(after.front()));
}

void append_text(Text& text, TextView more) {
  if (needs_space(text, more)) text += U' ';
  text += more;
}

}  // namespace ocrfast::layout
