#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>

#include "core/unicode.h"

namespace ocrfast {

TEST_CASE("case mapping covers every script") {
  const TextView upper = U"AZÀÞŸŒĐΆΈΏΪΣЁЯҐԱႠḀẠＡ𐐀𞤀", lower = U"azàþÿœđάέώϊσёяґաⴀḁạａ𐐨𞤢";
  REQUIRE(upper.size() == lower.size());
  for (size_t i = 0; i < upper.size(); ++i) {
    CAPTURE(i);
    CHECK((to_lower(upper[i]) == lower[i] && to_upper(lower[i]) == upper[i]));
    CHECK((to_lower(lower[i]) == lower[i] && to_upper(upper[i]) == upper[i]));
    CHECK((is_letter(upper[i]) && is_letter(lower[i])));
  }
}

TEST_CASE("characters without a one-to-one case mapping are unchanged") {
  for (char32_t c : TextView(U"@[`{1×÷µßſİı東Ⓐ")) {
    CAPTURE(static_cast<uint32_t>(c));
    CHECK((to_lower(c) == c && to_upper(c) == c));
  }
}

TEST_CASE("is_letter accepts letters and combining marks, and rejects punctuation") {
  for (char32_t c : TextView(U"aZßſ\u0301אبकिあ東한\uE000")) CHECK(is_letter(c));
  for (char32_t c : TextView(U"1 _×µ’•€\u037E،।。😀\uFE0F\uFFFD")) CHECK_FALSE(is_letter(c));
  CHECK_FALSE(is_letter(0x110000));
}

TEST_CASE("folding is idempotent and ignores case for every code point") {
  size_t failure_count = 0;
  for (char32_t c = 0; c <= 0x110000; ++c) {
    const char32_t folded = fold_char(c);
    failure_count += fold_char(folded) != folded || fold_char(to_lower(c)) != folded ||
                     fold_char(to_upper(c)) != folded;
  }
  CHECK(failure_count == 0);
  CHECK((fold_text(U"ΟΔΌΣ") == fold_text(U"οδός")));
  CHECK((fold_text(U"Miſſ’S") == U"miss's"));
}

TEST_CASE("letter case is classified and applied") {
  CHECK(get_letter_case(U"word") == LetterCase::kLower);
  CHECK(get_letter_case(U"O'Neill") == LetterCase::kTitle);
  CHECK(get_letter_case(U"Άλφα") == LetterCase::kTitle);
  CHECK(get_letter_case(U"MP3") == LetterCase::kUpper);
  CHECK(get_letter_case(U"iPhone") == LetterCase::kMixed);
  CHECK((apply_letter_case(U"ΟΔΌΣ", LetterCase::kTitle) == U"Οδός"));
  CHECK((apply_letter_case(U"οδός", LetterCase::kUpper) == U"ΟΔΌΣ"));
  CHECK((apply_letter_case(U"iPhone", LetterCase::kMixed) == U"iPhone"));
}

TEST_CASE("punctuation and possessives are stripped") {
  CHECK((strip_punctuation(U"(«l'été»),") == U"l'été"));
  CHECK(strip_punctuation(U"...").empty());
  CHECK((strip_possessive(U"Ann’S") == U"Ann"));
  CHECK((strip_possessive(U"'s") == U"'s"));
}

}  // namespace ocrfast
