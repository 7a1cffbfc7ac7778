#include "pipeline/page_scripts.h"

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "core/statistics.h"
#include "decode/languages.h"

namespace ocrfast::pipeline {
namespace {

/// Returns the page's script unless it is Latin, and the languages that have all of its letters.
std::optional<std::pair<Script, decode::LanguageSet>> find_page_alphabet(
    const Homoglyphs& homoglyphs, const PageScriptParams& params,
    std::span<const RecognizedSegment> segments) {
  const auto is_ascii_word = [](const Word& word) {
    return std::ranges::all_of(word.text, [](char32_t c) { return c < 0x80; });
  };
  if (std::ranges::all_of(segments, [&](const RecognizedSegment& segment) {
        return std::ranges::all_of(segment.words, is_ascii_word);
      })) {
    return std::nullopt;
  }
  std::array<size_t, kAlphabeticScripts.size()> counts{};
  std::array<size_t, 64> language_counts{};
  for (const RecognizedSegment& segment : segments) {
    for (const Word& word : segment.words) {
      for (char32_t c : word.text) {
        const Script script = get_script(c);
        if (!is_alphabetic(script)) continue;
        const Script other = script == Script::kLatin ? Script::kCyrillic : Script::kLatin;
        counts[static_cast<size_t>(script)] += !homoglyphs.find_variant(c, other);
        if (script == Script::kLatin) continue;
        const decode::LanguageSet languages = decode::get_letter_languages(c);
        for (size_t k = 0; k < language_counts.size(); ++k)
          language_counts[k] += languages >> k & 1;
      }
    }
  }
  const auto [latin_count, cyrillic_count, greek_count] = counts;
  const size_t count = std::max(cyrillic_count, greek_count);
  if (count < params.min_distinct_letter_count || latin_count > params.max_latin_factor * count) {
    return std::nullopt;
  }
  const auto language = std::ranges::max_element(language_counts) - language_counts.begin();
  return std::pair(cyrillic_count >= greek_count ? Script::kCyrillic : Script::kGreek,
                   decode::LanguageSet{1} << language);
}

void append_word(Word& word, const Word& next) {
  if (!word.raw_text.empty() || !next.raw_text.empty()) {
    word.raw_text = (word.raw_text.empty() ? word.text : word.raw_text) +
                    (next.raw_text.empty() ? next.text : next.raw_text);
  }
  // The alternatives are those of the less confident part.
  if (next.confidence < word.confidence) {
    word.alternatives.clear();
    for (const Text& alternative : next.alternatives) {
      word.alternatives.push_back(word.text + alternative);
    }
  } else {
    for (Text& alternative : word.alternatives) alternative += next.text;
  }
  word.text += next.text;
  std::erase_if(word.alternatives, [&](Text alternative) {
    std::erase(alternative, U' ');
    return alternative == word.text;
  });
  word.characters.insert(word.characters.end(), next.characters.begin(), next.characters.end());
  word.box.include(next.box);
  if (word.polygon && next.polygon) {
    std::copy_n(next.polygon->begin() + 1, 2, word.polygon->begin() + 1);
  } else {
    word.polygon.reset();
  }
  word.confidence *= next.confidence;
}

}  // namespace

void apply_page_script(const Homoglyphs& homoglyphs, const PageScriptParams& params,
                       std::span<RecognizedSegment> segments) {
  const auto alphabet = find_page_alphabet(homoglyphs, params, segments);
  if (!alphabet) return;
  const auto convert_letter = [&](char32_t c) {
    const char32_t variant = homoglyphs.find_variant(c, alphabet->first);
    return decode::get_letter_languages(variant) & alphabet->second ? variant : c;
  };
  // A word with digits or mixed case is an identifier.
  const auto is_convertible = [&](const Word& word) {
    const auto has_variant = [&](char32_t c) { return !is_letter(c) || convert_letter(c) != c; };
    return std::ranges::none_of(word.text, is_letter) ||
           (std::ranges::all_of(word.text, has_variant) &&
            std::ranges::none_of(word.text, is_digit) &&
            get_letter_case(strip_punctuation(word.text)) != LetterCase::kMixed);
  };
  const auto convert_text = [&](Text& text) {
    std::ranges::transform(text, text.begin(), convert_letter);
  };
  for (RecognizedSegment& segment : segments) {
    if (!std::ranges::all_of(segment.words, is_convertible)) continue;
    for (Word& word : segment.words) {
      convert_text(word.text);
      convert_text(word.raw_text);
      std::ranges::for_each(word.alternatives, convert_text);
    }
  }
}

void remove_spurious_markers(const PageScriptParams& params,
                             std::span<RecognizedSegment> segments) {
  bool has_marker = false;
  for (const RecognizedSegment& segment : segments) {
    size_t count = 0;
    for (const Word& word : segment.words) {
      for (size_t i = 0; i < word.text.size(); ++i) {
        if (word.text[i] != kUnknownMarker) continue;
        has_marker = true;
        count += word.characters[i].confidence >= params.min_unknown_confidence;
      }
    }
    if (count >= params.min_unknown_char_count) return;
  }
  if (!has_marker) return;
  for (RecognizedSegment& segment : segments) {
    std::erase_if(segment.words, [](const Word& word) {
      return word.text.find(kUnknownMarker) != Text::npos &&
             std::ranges::none_of(word.text, is_alphanumeric);
    });
  }
}

void join_unspaced_words(const PageScriptParams& params, std::vector<Word>& words) {
  const auto is_candidate = [](const Word& left, const Word& right) {
    return is_unspaced(left.text.back()) || is_unspaced(right.text.front());
  };
  if (std::ranges::adjacent_find(words, is_candidate) == words.end()) return;
  std::vector<float> heights, gaps;
  const Character* previous = nullptr;
  for (const Word& word : words) {
    for (size_t i = 0; i < word.text.size(); ++i) {
      const Character& character = word.characters[i];
      heights.push_back(static_cast<float>(character.box.height()));
      if (previous && is_cjk_letter(word.text[i])) {
        gaps.push_back(static_cast<float>(character.box.left - previous->box.right));
      }
      previous = is_cjk_letter(word.text[i]) ? &character : nullptr;
    }
  }
  const float height = compute_quantile(heights, 0.8f);
  // With few gaps, the median may be a real space. One character's width is always a space.
  const float typical_gap = std::min(gaps.size() >= 3 ? compute_quantile(gaps, 0.5f) : 0, height);

  std::vector<Word> joined;
  for (Word& word : words) {
    bool is_joined = false;
    if (!joined.empty()) {
      const Word& left = joined.back();
      const char32_t before = left.text.back(), after = word.text.front();
      const auto gap = static_cast<float>(word.box.left - left.box.right);
      if (is_full_width_punctuation(before) || is_full_width_punctuation(after)) {
        const bool is_korean =
            get_script(before) == Script::kHangul || get_script(after) == Script::kHangul;
        is_joined = !is_korean && gap < params.max_punctuation_gap * height;
      } else if (is_unspaced(before) && is_unspaced(after)) {
        // A narrow character leaves part of its em square empty.
        const float bearings = height - static_cast<float>(left.characters.back().box.width() +
                                                           word.characters.front().box.width()) /
                                            2;
        is_joined = gap - std::max(bearings, 0.0f) < typical_gap + params.max_excess_gap * height;
      }
    }
    if (is_joined) {
      append_word(joined.back(), word);
    } else {
      joined.push_back(std::move(word));
    }
  }
  words = std::move(joined);
}

void clear_unknown_confidences(Page& page) {
  for (std::vector<Line>* lines : {&page.lines, &page.rejected_lines}) {
    for (Line& line : *lines) {
      for (Word& word : line.words) {
        for (size_t i = 0; i < word.text.size(); ++i) {
          if (word.text[i] == kUnknownMarker) word.confidence = word.characters[i].confidence = 0;
        }
      }
    }
  }
}

}  // namespace ocrfast::pipeline
