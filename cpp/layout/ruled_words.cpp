#include "layout/ruled_words.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <utility>

#include "core/glyph_extents.h"
#include "layout/segment_layout.h"

namespace ocrfast::layout {
namespace {

float get_center_x(const Character& character) {
  return static_cast<float>(character.box.left + character.box.right) / 2;
}

Word slice_word(const Word& word, size_t first, size_t end) {
  Word part;
  part.text = word.text.substr(first, end - first);
  part.characters.assign(word.characters.begin() + first, word.characters.begin() + end);
  for (const Character& character : part.characters) part.box.include(character.box);
  if (part.box.empty()) part.box = word.box;
  part.confidence = word.confidence;
  part.confidence_features = word.confidence_features;
  return part;
}

bool is_junction(const Word& word, const std::vector<float>& rule_xs,
                 const RuledWordParams& params) {
  const Interval x_range{static_cast<float>(word.box.left - 1),
                         static_cast<float>(word.box.right + 1)};
  return word.text.size() == 1 && word.confidence < params.max_corner_confidence &&
         has_glyph_property(word.text[0], &ScriptGlyphs::rule_like) &&
         std::ranges::any_of(rule_xs, [&](float x) { return x_range.contains(x); });
}

/// Appends the parts of `word` between the rules at the sorted `rule_xs`.
void append_word_parts(Word word, const std::vector<float>& rule_xs, float max_stroke_distance,
                       std::vector<Word>& parts) {
  std::vector<std::pair<size_t, size_t>> ranges;
  size_t first = 0, end = 0;
  for (float x : rule_xs) {
    const auto is_rule = [&](size_t i) {
      return has_glyph_property(word.text[i], &ScriptGlyphs::vertical_stroke) &&
             std::abs(get_center_x(word.characters[i]) - x) <= max_stroke_distance;
    };
    while (end < word.text.size() && !is_rule(end) && get_center_x(word.characters[end]) < x) ++end;
    if (end > first) ranges.emplace_back(first, end);
    first = end += end < word.text.size() && is_rule(end);
  }
  if (first < word.text.size()) ranges.emplace_back(first, word.text.size());
  // The boxes of a comb field hold one character each.
  const bool is_comb = ranges.size() > 2 && std::ranges::all_of(ranges, [](const auto& range) {
                         return range.second - range.first == 1;
                       });
  if (is_comb || (ranges.size() == 1 && ranges[0].second - ranges[0].first == word.text.size())) {
    parts.push_back(std::move(word));
    return;
  }
  for (const auto& [start, stop] : ranges) parts.push_back(slice_word(word, start, stop));
}

}  // namespace

void split_words_at_rules(std::vector<RecognizedSegment>& segments, const LayoutRules& rules,
                          float skew_slope, float text_height, const RuledWordParams& params) {
  std::vector<LayoutRule> table_rules;
  std::ranges::copy_if(
      rules.vertical, std::back_inserter(table_rules), [&](const LayoutRule& rule) {
        const auto junction_count =
            std::ranges::count_if(rules.horizontal, [&](const LayoutRule& other) {
              return have_intersection(rule, other, -params.junction_tolerance * text_height);
            });
        return junction_count >= params.min_junction_count;
      });
  if (table_rules.empty()) return;
  std::vector<float> rule_xs;
  for (RecognizedSegment& segment : segments) {
    const LayoutBox box = compute_layout_box(segment, segment.words, skew_slope);
    const float x_offset = static_cast<float>(segment.left()) - box.left;
    rule_xs.clear();
    for (const LayoutRule& rule : select_rules(table_rules, {box.left - 1, box.right + 1})) {
      if (rule.extent.contains(box.center_y()) &&
          rule.extent.length() > params.min_rule_length * box.height()) {
        rule_xs.push_back(rule.get_position(box.center_y()) + x_offset);
      }
    }
    if (rule_xs.empty()) continue;
    std::ranges::sort(rule_xs);
    for (Word& word : std::exchange(segment.words, {})) {
      if (is_junction(word, rule_xs, params)) continue;
      append_word_parts(std::move(word), rule_xs, 1 + params.max_stroke_distance * box.height(),
                        segment.words);
    }
  }
  std::erase_if(segments, [](const RecognizedSegment& segment) { return segment.words.empty(); });
}

}  // namespace ocrfast::layout
