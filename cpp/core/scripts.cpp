#include "core/scripts.h"

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>

namespace ocrfast {

std::string_view detect_script(TextView text) {
  // A CJK character carries about as much as three letters.
  constexpr size_t kLatinMajorityFactor = 3, kCjkWeight = 3;
  std::array<size_t, static_cast<size_t>(Script::kCommon)> counts{};
  for (size_t i = 0; i < text.size(); ++i) {
    Script script = get_script(text[i]);
    if (script == Script::kCommon && is_letter(text[i])) script = Script::kUnknown;
    // A lone Greek letter is a symbol, as in "47 Ω".
    const auto is_greek = [&](size_t index) {
      return index < text.size() && get_script(text[index]) == Script::kGreek;
    };
    const bool is_symbol = script == Script::kGreek && !is_greek(i - 1) && !is_greek(i + 1);
    if (script != Script::kCommon && !is_symbol) ++counts[static_cast<size_t>(script)];
  }
  const auto [latin, cyrillic, greek, han, kana, hangul, unknown] = counts;
  const size_t cjk = kCjkWeight * (han + kana + hangul);
  const size_t largest = std::max({cyrillic, greek, cjk, unknown});
  if (latin > kLatinMajorityFactor * largest) return "Latn";
  if (largest == 0) return "Zyyy";
  if (largest == cjk) return hangul > kana ? "Hang" : kana > 0 ? "Jpan" : "Hani";
  return largest == cyrillic ? "Cyrl"
         : largest == greek  ? "Grek"
         : latin > unknown   ? "Latn"
                             : "Zzzz";
}

void Homoglyphs::add_group(char32_t class_character, TextView variants) {
  Member member{class_character, class_character, {}};
  // The class of Greek mu is the micro sign, which is the form for Latin text.
  const Script class_script = get_script(class_character);
  member.variants[is_alphabetic(class_script) ? static_cast<size_t>(class_script) : 0] =
      class_character;
  for (char32_t variant : variants) {
    if (!is_alphabetic(get_script(variant))) {
      throw std::invalid_argument("homoglyphs has the code point " +
                                  std::to_string(static_cast<uint32_t>(variant)) +
                                  ", expected a Latin, Cyrillic or Greek letter");
    }
    char32_t& slot = member.variants[static_cast<size_t>(get_script(variant))];
    if (slot == 0) slot = variant;
  }
  for (char32_t character : class_character + Text(variants)) {
    member.character = character;
    members_.insert(std::ranges::upper_bound(members_, character, {}, &Member::character), member);
  }
}

Text Homoglyphs::fold_text(TextView text) const {
  Text folded(text);
  for (char32_t& character : folded) character = fold_char(character);
  return folded;
}

const Homoglyphs::Member* Homoglyphs::find_member(char32_t c) const {
  const auto found = std::ranges::lower_bound(members_, c, {}, &Member::character);
  return found != members_.end() && found->character == c ? &*found : nullptr;
}

}  // namespace ocrfast
