#include "lexicon/token_shapes.h"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <set>

namespace ocrfast::lexicon {
namespace {

constexpr size_t kMaxUnitLength = 6;
constexpr size_t kMinCamelCasePartLength = 2;

// The micro and ohm signs each have two code points.
constexpr TextView kUnitPrefixes = U"fpn\u00B5\u03BCumcdhkKMGTP";
constexpr TextView kPrefixableUnits =
    U"m g s l L A V W J N F H S T C M U B b Pa Hz Wh Ah VA eV Da Gy Sv Bq Ci cal mol bar bp bps "
    U"bit iB Eq IU Osm ohm \u03A9 \u2126";
constexpr TextView kOtherUnits =
    U"h hr hrs min mins sec secs d wk wks mo mos yr yrs y am pm st nd rd th k K bn tn mn mln p c x "
    U"t in ins ft yd yds mi oz ozs lb lbs cwt dwt gal gals qt pt pts gr gm gms gs kgs mcg cc ha ac "
    U"hp mph kph kmh mpg rpm bpm psi atm mmHg ppm ppb dB dBm dpi ppi px em rem fps lm lx cd kt kn "
    U"deg rad nt ct pc pcs pk ea Å";

std::set<Text, std::less<>> build_unit_set() {
  std::set<Text, std::less<>> units;
  const auto add_unit = [&](const Text& unit) {
    units.insert(unit);
    units.insert(apply_letter_case(unit, LetterCase::kUpper));
  };
  for (const auto symbol : std::views::split(kPrefixableUnits, U' ')) {
    const Text unit(symbol.begin(), symbol.end());
    add_unit(unit);
    for (char32_t prefix : kUnitPrefixes) add_unit(prefix + unit);
  }
  for (const auto symbol : std::views::split(kOtherUnits, U' ')) {
    add_unit(Text(symbol.begin(), symbol.end()));
  }
  return units;
}

}  // namespace

bool is_unit(TextView text) {
  if (text.empty() || text.size() > kMaxUnitLength) return false;
  // Never destroyed, because a daemon thread may still use it while the process exits.
  static const auto& kUnits = *new auto(build_unit_set());
  return kUnits.contains(text);
}

bool is_quantity(TextView part) {
  const size_t digit_count = std::ranges::find_if_not(part, is_digit) - part.begin();
  return digit_count > 0 && is_unit(part.substr(digit_count));
}

bool is_uppercase_code(TextView part) {
  const size_t digit_count = std::ranges::count_if(part, is_digit);
  const size_t capital_count =
      std::ranges::count_if(part, [](char32_t c) { return c >= U'A' && c <= U'Z'; });
  return digit_count > 0 && capital_count > 0 && digit_count + capital_count == part.size();
}

bool is_camel_case_compound(const Lexicon& lexicon, TextView part) {
  size_t begin = 0;
  for (size_t end = 1; end <= part.size(); ++end) {
    if (end < part.size() && !(is_lower(part[end - 1]) && is_upper(part[end]))) continue;
    const TextView word = part.substr(begin, end - begin);
    if (word.size() < kMinCamelCasePartLength || word.size() == part.size() ||
        get_letter_case(word) == LetterCase::kMixed || !lexicon.find(word)) {
      return false;
    }
    begin = end;
  }
  return begin > 0;
}

}  // namespace ocrfast::lexicon
