// Writing systems, the encoders' marker classes, and letters that several scripts share.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "core/unicode.h"

namespace ocrfast {

/// The alphabetic scripts come first, so that they can index an array.
enum class Script : uint8_t { kLatin, kCyrillic, kGreek, kHan, kKana, kHangul, kUnknown, kCommon };

constexpr std::array kAlphabeticScripts{Script::kLatin, Script::kCyrillic, Script::kGreek};

/// Emitted on every frame of a word in a script that no encoder recognizes.
constexpr char32_t kUnknownMarker = 0xFFFD;
/// Emitted by the first stage on every frame of a run of CJK characters.
constexpr char32_t kCjkMarker = 0x3013;
/// Emitted by the second stage before a run of CJK characters that are rotated counterclockwise.
constexpr char32_t kVerticalMarker = 0xE000;

/// Returns kCommon for digits, punctuation, symbols and the letters of all other scripts.
constexpr Script get_script(char32_t c) {
  if (c < 0x80) return (c | 0x20) >= U'a' && (c | 0x20) <= U'z' ? Script::kLatin : Script::kCommon;
  if (c < 0x2B0) return c >= U'À' && c != U'×' && c != U'÷' ? Script::kLatin : Script::kCommon;
  if ((c >= 0x386 && c < 0x400) || (c >= 0x1F00 && c < 0x2000)) return Script::kGreek;
  if (c >= 0x400 && c < 0x530) return Script::kCyrillic;
  if (c >= 0x1E00 && c < 0x1F00) return Script::kLatin;
  if (c >= 0x3041 && c < 0x3100 && c != U'・') return Script::kKana;
  if ((c >= 0x3400 && c < 0xA000) || (c >= 0x20000 && c < 0x40000) || c == U'々' || c == U'〇') {
    return Script::kHan;
  }
  if (c >= 0xAC00 && c <= 0xD7A3) return Script::kHangul;
  return c == kUnknownMarker ? Script::kUnknown : Script::kCommon;
}

constexpr bool is_alphabetic(Script script) { return script <= Script::kGreek; }

constexpr bool is_cjk_letter(char32_t c) {
  const Script script = get_script(c);
  return script >= Script::kHan && script <= Script::kHangul;
}

/// True for the punctuation that occupies a whole em square, including its own spacing.
constexpr bool is_full_width_punctuation(char32_t c) {
  return ((c > 0x3000 && c < 0x3040) || c == U'・' || (c > 0xFF00 && c < 0xFF5F)) &&
         !is_cjk_letter(c) && c != kCjkMarker;
}

constexpr bool is_cjk(char32_t c) { return is_cjk_letter(c) || is_full_width_punctuation(c); }

/// True for the characters of Chinese and Japanese, which have no spaces between words.
constexpr bool is_unspaced(char32_t c) { return is_cjk(c) && get_script(c) != Script::kHangul; }

/// Returns the ISO 15924 code of the main script of `text`: "Jpan" if it has kana, "Zzzz" if its
/// letters are unknown, and "Zyyy" if it has none. Latin terms are common in every other script, so
/// Latin needs a large majority.
std::string_view detect_script(TextView text);

/// Groups of letters that have one shape and therefore one class, such as Latin, Cyrillic and Greek
/// A. The class is named after the first letter of its group.
class Homoglyphs {
 public:
  /// Throws std::invalid_argument if `variants` has a character that is not an alphabetic letter.
  void add_group(char32_t class_character, TextView variants);

  bool empty() const { return members_.empty(); }

  /// Returns the first letter of the group of `c`, or `c` if it is in no group.
  char32_t fold_char(char32_t c) const {
    const Member* member = find_member(c);
    return member ? member->class_character : c;
  }
  Text fold_text(TextView text) const;

  /// Returns the letter of the alphabetic `script` that has the shape of `c`, or 0 if none has.
  char32_t find_variant(char32_t c, Script script) const {
    if (get_script(c) == script) return c;
    const Member* member = find_member(c);
    return member ? member->variants[static_cast<size_t>(script)] : 0;
  }

 private:
  struct Member {
    char32_t character, class_character;
    std::array<char32_t, kAlphabeticScripts.size()> variants;
  };

  const Member* find_member(char32_t c) const;

  std::vector<Member> members_;  ///< Sorted by `character`.
};

}  // namespace ocrfast
