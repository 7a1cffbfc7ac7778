// Punctuation that is typed as one character and printed as another, such as ' and ’.
#pragma once

#include <array>
#include <string_view>

namespace ocrfast::decode {

inline constexpr std::array<std::u32string_view, 3> kEquivalenceClasses{U"'‘’", U"\"“”„",
                                                                        U"-‐‑–—−"};

/// Returns the class that contains `character`, or an empty string.
constexpr std::u32string_view get_equivalence_class(char32_t character) {
  for (std::u32string_view characters : kEquivalenceClasses) {
    if (characters.find(character) != std::u32string_view::npos) return characters;
  }
  return {};
}

constexpr bool are_equivalent(char32_t a, char32_t b) {
  return a == b || get_equivalence_class(a).find(b) != std::u32string_view::npos;
}

}  // namespace ocrfast::decode
