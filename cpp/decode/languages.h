// The letters of each supported language.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "core/scripts.h"

namespace ocrfast::decode {

struct Language {
  std::string_view tag;  ///< BCP 47.
  Script script;
  /// Its lowercase letters, except a to z and the Russian alphabet's letters that all Cyrillic
  /// languages have. Empty for a CJK language.
  TextView letters;
};

/// Bit i stands for element i of `list_languages`.
using LanguageSet = uint64_t;

constexpr LanguageSet kAllLanguages = ~LanguageSet{0};
constexpr LanguageSet kEnglish = 1;

std::span<const Language> list_languages();

/// Returns the languages that are written in `script`.
LanguageSet get_script_languages(Script script);

/// Returns the languages whose alphabet has `letter`, in either case. The set is empty for a
/// character that is in no alphabet.
LanguageSet get_letter_languages(char32_t letter);

/// What a caller knows about the text. The default is no information.
struct LanguageHint {
  LanguageSet languages = kAllLanguages;
  Script default_script = Script::kLatin;  ///< Of a line whose letters fit several scripts.
};

/// The default script is that of the first tag or, without tags, of `expected_text`. Throws
/// std::invalid_argument for a tag that `list_languages` lacks.
LanguageHint make_language_hint(std::span<const std::string> tags, TextView expected_text = {});

}  // namespace ocrfast::decode
