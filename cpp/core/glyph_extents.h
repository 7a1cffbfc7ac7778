// Typographic properties of characters, in one table with a row per script.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace ocrfast {

/// The characters of one script that have each property.
struct ScriptGlyphs {
  std::string_view script;                ///< ISO 15924 code.
  std::u32string_view without_ascender;   ///< Letters that do not rise above the x-height.
  std::u32string_view on_baseline;        ///< The lowest point is the baseline in most fonts.
  std::u32string_view below_baseline;     ///< The whole glyph lies under the baseline.
  std::u32string_view narrow;             ///< About half of the mean advance width.
  std::u32string_view wide;               ///< About 1.5 times the mean advance width.
  std::u32string_view vertical_stroke;    ///< What a single upright edge is recognized as.
  std::u32string_view rule_like;          ///< What table rules and their corners are recognized as.
  std::u32string_view small_punctuation;  ///< What small noise components are recognized as.
  std::u32string_view leader;             ///< Repeated to form a leader, as in a table of contents.
};

/// To support a script, add its row. A character that is absent has none of the properties.
inline constexpr std::array kScriptGlyphs{
    ScriptGlyphs{.script = "Latn",
                 .without_ascender = U"acegmnopqrsuvwxyz",
                 .on_baseline = U"abcdehiklmnorstuvwxzABCDEFGHIKLMNOPRSTUVWXYZ",
                 .below_baseline = U"",
                 .narrow = U"ilſjftrI",
                 .wide = U"mwMW",
                 .vertical_stroke = U"Il",
                 .rule_like = U"FLJTI",
                 .small_punctuation = U"",
                 .leader = U""},
    ScriptGlyphs{.script = "Cyrl",
                 .without_ascender = U"авгдежзиклмнопрстухцчшщъыьэюяєљњџ",
                 .on_baseline = U"абвгежзиклмнопстхчшъыьэюяАБВГЕЖЗИКЛМНОПРСТУФХЧШЪЫЬЭЮЯ",
                 .below_baseline = U"",
                 .narrow = U"іїјІ",
                 .wide = U"жмфшщыюЖМФШЩЫЮ",
                 .vertical_stroke = U"І",
                 .rule_like = U"ГΓТ",
                 .small_punctuation = U"",
                 .leader = U""},
    ScriptGlyphs{.script = "Grek",
                 .without_ascender = U"αγεηικμνοπρστυχω",
                 .on_baseline = U"αδεθικλνοπστυωΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ",
                 .below_baseline = U"",
                 .narrow = U"ιίΙ",
                 .wide = U"ωώΜ",
                 .vertical_stroke = U"Ι",
                 .rule_like = U"",
                 .small_punctuation = U"",
                 .leader = U""},
    // Digits, punctuation and symbols, which all scripts share.
    ScriptGlyphs{.script = "Zyyy",
                 .without_ascender = U"",
                 .on_baseline = U"0123456789",
                 .below_baseline = U"_",
                 .narrow = U" .,:;'’!|/()-",
                 .wide = U"",
                 .vertical_stroke = U"1|![]()/\\",
                 .rule_like = U"-–—+|1",
                 .small_punctuation = U"|.,'`‘’_·•:;*¶†",
                 .leader = U".·_"},
};

/// A column of kScriptGlyphs, such as `&ScriptGlyphs::narrow`.
using GlyphProperty = std::u32string_view ScriptGlyphs::*;

constexpr bool has_glyph_property(char32_t character, GlyphProperty property) {
  return std::ranges::any_of(kScriptGlyphs, [&](const ScriptGlyphs& glyphs) {
    return (glyphs.*property).find(character) != std::u32string_view::npos;
  });
}

/// Returns whether every character of `text` has `property`; true for empty text.
constexpr bool all_have_glyph_property(std::u32string_view text, GlyphProperty property) {
  return std::ranges::all_of(
      text, [&](char32_t character) { return has_glyph_property(character, property); });
}

}  // namespace ocrfast
