#include "decode/languages.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <iterator>
#include <stdexcept>

namespace ocrfast::decode {
namespace {

using enum Script;

constexpr TextView kBasicLatinLetters = U"abcdefghijklmnopqrstuvwxyz";
constexpr TextView kBasicCyrillicLetters = U"абвгдежзиклмнопрстуфхцчш";

constexpr Language kLanguages[] = {
    {"en", kLatin, U""},
    {"af", kLatin, U"áâéèêëîïôöû"},
    {"az", kLatin, U"çəğıİöşü"},
    {"bs", kLatin, U"čćđšž"},
    {"ca", kLatin, U"àçéèíïóòúü"},
    {"cs", kLatin, U"áčďéěíňóřšťúůýž"},
    {"cy", kLatin, U"áàâäéèêëíìîïóòôöúùûüŵýŷÿ"},
    {"da", kLatin, U"æøåé"},
    {"de", kLatin, U"äöüß"},
    {"es", kLatin, U"áéíñóúü"},
    {"et", kLatin, U"šžõäöü"},
    {"eu", kLatin, U"çñ"},
    {"fi", kLatin, U"šžåäö"},
    {"fo", kLatin, U"áðíóúýæø"},
    {"fr", kLatin, U"àâæçéèêëîïôœùûüÿ"},
    {"ga", kLatin, U"áéíóú"},
    {"gl", kLatin, U"áéíïñóúü"},
    {"hr", kLatin, U"čćđšž"},
    {"hu", kLatin, U"áéíóöőúüű"},
    {"id", kLatin, U""},
    {"is", kLatin, U"áðéíóúýþæö"},
    {"it", kLatin, U"àéèìóòù"},
    {"la", kLatin, U"æœāēīū"},
    {"lt", kLatin, U"ąčęėįšųūž"},
    {"lv", kLatin, U"āčēģīķļņšūž"},
    {"ms", kLatin, U""},
    {"mt", kLatin, U"àċèġħìòùż"},
    {"nl", kLatin, U"áäéèëíïóöúü"},
    {"no", kLatin, U"àéóòôæøå"},
    {"pl", kLatin, U"ąćęłńóśźż"},
    {"pt", kLatin, U"áâãàçéêíóôõú"},
    {"ro", kLatin, U"ăâîșț"},
    {"sk", kLatin, U"áäčďéíĺľňóôŕšťúýž"},
    {"sl", kLatin, U"čšž"},
    {"sq", kLatin, U"çë"},
    {"sr-Latn", kLatin, U"čćđšž"},
    {"sv", kLatin, U"àéåäö"},
    {"sw", kLatin, U""},
    {"tr", kLatin, U"âçğıİîöşûü"},
    {"vi", kLatin, U"àảãáạăằẳẵắặâầẩẫấậđèẻẽéẹêềểễếệìỉĩíịòỏõóọôồổỗốộơờởỡớợùủũúụưừửữứựỳỷỹýỵ"},
    {"ru", kCyrillic, U"ёйщъыьэюя"},
    {"be", kCyrillic, U"ёійўыьэюя"},
    {"bg", kCyrillic, U"йщъьюя"},
    {"kk", kCyrillic, U"әғёйқңөұүһщъыіьэюя"},
    {"mk", kCyrillic, U"ѓѕјљњќџ"},
    {"sr", kCyrillic, U"ђјљњћџ"},
    {"uk", kCyrillic, U"ґєіїйщьюя"},
    {"el", kGreek, U"αάβγδεέζηήθιίϊΐκλμνξοόπρσςτυύϋφχψωώ"},
    {"ja", kKana, U""},
    {"ko", kHangul, U""},
    {"zh", kHan, U""},
};
static_assert(std::size(kLanguages) <= 64);

/// Every alphabet's letters are below U+0500 or in Latin Extended Additional.
constexpr char32_t kLowRangeEnd = 0x500, kHighRangeBegin = 0x1E00, kHighRangeEnd = 0x1F00;

/// Returns 0, the index of a character without languages, for other code points.
size_t get_letter_index(char32_t letter) {
  if (letter < kLowRangeEnd) return letter;
  const bool is_high = letter >= kHighRangeBegin && letter < kHighRangeEnd;
  return is_high ? letter - kHighRangeBegin + kLowRangeEnd : 0;
}

auto build_letter_table() {
  std::array<LanguageSet, kLowRangeEnd + kHighRangeEnd - kHighRangeBegin> table{};
  for (size_t i = 0; i < std::size(kLanguages); ++i) {
    const Language& language = kLanguages[i];
    const TextView basic_letters = language.script == kLatin      ? kBasicLatinLetters
                                   : language.script == kCyrillic ? kBasicCyrillicLetters
                                                                  : U"";
    for (char32_t letter : Text(language.letters) + Text(basic_letters)) {
      for (char32_t form : {letter, to_upper(letter)}) {
        table[get_letter_index(form)] |= LanguageSet{1} << i;
      }
    }
  }
  table[0] = 0;
  return table;
}

}  // namespace

std::span<const Language> list_languages() { return kLanguages; }

LanguageSet get_script_languages(Script script) {
  static constexpr auto kSets = [] {
    std::array<LanguageSet, static_cast<size_t>(kCommon) + 1> sets{};
    for (size_t i = 0; i < std::size(kLanguages); ++i) {
      sets[static_cast<size_t>(kLanguages[i].script)] |= LanguageSet{1} << i;
    }
    return sets;
  }();
  return kSets[static_cast<size_t>(script)];
}

LanguageSet get_letter_languages(char32_t letter) {
  static const auto table = build_letter_table();
  return table[get_letter_index(letter)];
}

LanguageHint make_language_hint(std::span<const std::string> tags, TextView expected_text) {
  if (tags.empty()) {
    const std::string_view code = detect_script(expected_text);
    return {.default_script = code == "Cyrl" ? kCyrillic : code == "Grek" ? kGreek : kLatin};
  }
  LanguageHint hint{.languages = 0};
  for (const std::string& tag : tags) {
    const auto language = std::ranges::find(kLanguages, tag, &Language::tag);
    if (language == std::end(kLanguages)) {
      throw std::invalid_argument("languages has the unsupported tag '" + tag + "'");
    }
    if (hint.languages == 0) hint.default_script = language->script;
    hint.languages |= LanguageSet{1} << (language - kLanguages);
  }
  return hint;
}

}  // namespace ocrfast::decode
