#include "language/word_forms.h"

#include <algorithm>
#include <cstddef>
#include <ranges>

namespace ocrfast::language {
namespace {

constexpr TextView kSuffixes =
    U"s es ed d 'd 'st 'n ing ings eth th est er ers ly ness al ic ity ities ize ized izing "
    U"ization able less ful ism ist ists";
constexpr TextView kPrefixes =
    U"un re pre co non sub anti de inter intra multi over under post mis semi hyper hypo micro";
constexpr size_t kMaxSymbolLength = 4;
constexpr size_t kMinStemLength = 4;  // Except before an apostrophe.

size_t count_leading(TextView text, bool (*predicate)(char32_t)) {
  return std::ranges::find_if_not(text, predicate) - text.begin();
}

}  // namespace

bool is_derived_word(const lexicon::Lexicon& lexicon, TextView word, float max_stem_cost) {
  const auto is_stem = [&](TextView stem) {
    const auto id = lexicon.find(stem);
    return id && lexicon.compute_unigram_cost(*id) < max_stem_cost;
  };
  const Text folded = fold_text(word);
  for (const auto range : std::views::split(kSuffixes, U' ')) {
    const TextView suffix(range.begin(), range.end());
    if (!folded.ends_with(suffix)) continue;
    const Text stem = folded.substr(0, folded.size() - suffix.size());
    if (stem.size() < kMinStemLength && !is_apostrophe(suffix[0])) continue;
    if (is_stem(stem) || is_stem(stem + U'e')) return true;
  }
  for (const auto range : std::views::split(kPrefixes, U' ')) {
    const TextView prefix(range.begin(), range.end());
    if (folded.starts_with(prefix) && folded.size() >= prefix.size() + kMinStemLength &&
        is_stem(TextView(folded).substr(prefix.size()))) {
      return true;
    }
  }
  return false;
}

bool is_mixed_case_term(TextView word) {
  for (TextView prefix : {U"Mc", U"Mac", U"M'", U"M’"}) {
    if (word.starts_with(prefix) && word.size() > prefix.size() + 1 &&
        is_upper(word[prefix.size()])) {
      return true;
    }
  }
  if (get_letter_case(word) != LetterCase::kMixed) return false;
  // An acronym with a short lowercase prefix or a plural s.
  const size_t prefix_length = count_leading(word, is_lower);
  const TextView rest = word.substr(prefix_length);
  const size_t capital_count = count_leading(rest, is_upper);
  if (prefix_length <= 2 && capital_count >= 2 &&
      (capital_count == rest.size() || rest.substr(capital_count) == U"s")) {
    return true;
  }
  // A short symbol with a final capital, as for genes.
  if (word.size() >= 3 && word.size() <= kMaxSymbolLength && is_upper(word.back()) &&
      count_leading(word.substr(1), is_lower) == word.size() - 2) {
    return true;
  }
  // Camel case: each inner capital starts a part of three or more letters.
  for (size_t i = 1; i < word.size(); ++i) {
    if (!is_letter(word[i])) return false;
    if (is_upper(word[i]) &&
        (!is_lower(word[i - 1]) || count_leading(word.substr(i + 1), is_lower) < 2)) {
      return false;
    }
  }
  return true;
}

}  // namespace ocrfast::language
