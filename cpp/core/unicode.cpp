#include "core/unicode.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace ocrfast {
namespace unicode_detail {
namespace {

struct CodePointRange {
  char32_t first, last;
};

/// Adds `delta` to every `stride`-th code point from `first` to `last`.
struct MappingRange {
  char32_t first, last;
  uint32_t stride;
  int32_t delta;
};

// Each table is sorted, and its ranges are disjoint.
#include "core/unicode_tables.inc"

/// Code points below this (Latin, Greek, Cyrillic, Armenian) need no binary search.
constexpr char32_t kDirectTableSize = 0x600;

template <class Range>
const Range* find_range(std::span<const Range> ranges, char32_t c) {
  const auto found = std::partition_point(ranges.begin(), ranges.end(),
                                          [c](const Range& range) { return range.last < c; });
  return found != ranges.end() && found->first <= c ? &*found : nullptr;
}

constexpr auto expand_mapping(std::span<const MappingRange> ranges) {
  std::array<char16_t, kDirectTableSize> table{};
  for (char32_t c = 0; c < kDirectTableSize; ++c) table[c] = static_cast<char16_t>(c);
  for (const MappingRange& range : ranges) {
    for (char32_t c = range.first; c <= range.last && c < kDirectTableSize; c += range.stride) {
      table[c] = static_cast<char16_t>(c + range.delta);
    }
  }
  return table;
}

template <const auto& kRanges>
char32_t apply_mapping(char32_t c) {
  static constexpr auto kDirectTable = expand_mapping(kRanges);
  if (c < kDirectTableSize) return kDirectTable[c];
  const MappingRange* range = find_range<MappingRange>(kRanges, c);
  return range && (c - range->first) % range->stride == 0 ? c + range->delta : c;
}

constexpr auto kDirectLetterTable = [] {
  std::array<bool, kDirectTableSize> table{};
  for (const CodePointRange& range : kLetterRanges) {
    for (char32_t c = range.first; c <= range.last && c < kDirectTableSize; ++c) table[c] = true;
  }
  return table;
}();

}  // namespace

bool look_up_is_letter(char32_t c) {
  if (c < kDirectTableSize) return kDirectLetterTable[c];
  return find_range<CodePointRange>(kLetterRanges, c) != nullptr;
}

char32_t look_up_lowercase(char32_t c) { return apply_mapping<kLowercaseRanges>(c); }
char32_t look_up_uppercase(char32_t c) { return apply_mapping<kUppercaseRanges>(c); }
char32_t look_up_folded(char32_t c) { return apply_mapping<kFoldingRanges>(c); }

}  // namespace unicode_detail

LetterCase get_letter_case(TextView word) {
  size_t upper_count = 0, inner_upper_count = 0, lower_count = 0;
  for (size_t i = 0; i < word.size(); ++i) {
    const bool is_uppercase = is_upper(word[i]);
    upper_count += is_uppercase;
    inner_upper_count += is_uppercase && i > 0 && !(is_apostrophe(word[i - 1]) && upper_count > 1);
    lower_count += !is_uppercase && is_lower(word[i]);
  }
  if (upper_count == 0) return LetterCase::kLower;
  if (inner_upper_count == 0) return LetterCase::kTitle;
  return lower_count == 0 ? LetterCase::kUpper : LetterCase::kMixed;
}

Text apply_letter_case(TextView word, LetterCase letter_case) {
  Text result(word);
  if (letter_case == LetterCase::kMixed) return result;
  for (size_t i = 0; i < result.size(); ++i) {
    const bool is_uppercase =
        letter_case == LetterCase::kUpper || (letter_case == LetterCase::kTitle && i == 0);
    result[i] = is_uppercase ? to_upper(result[i]) : to_lower(result[i]);
  }
  if (result.size() > 1 && result.back() == U'σ' && is_letter(result[result.size() - 2])) {
    result.back() = U'ς';
  }
  return result;
}

}  // namespace ocrfast
