#include "layout/phrases.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

/// Returns the width of a space in text heights.
float estimate_space(const PageWords& page, const std::vector<BoxIndices>& lines,
                     const PhraseParams& params) {
  std::vector<float> gaps;
  for (const BoxIndices& line : lines) {
    for (size_t i = 1; i < line.size(); ++i) {
      const LayoutBox &before = page.boxes[line[i - 1]], &after = page.boxes[line[i]];
      const float gap = (after.left - before.right) / after.height();
      if (before.word_count && after.word_count && gap < params.max_space_width)
        gaps.push_back(gap);
    }
  }
  constexpr size_t kMinGapCount = 2;
  return gaps.size() < kMinGapCount ? params.default_space_width
                                    : compute_quantile(gaps, params.space_quantile);
}

bool has_rule_between(const LayoutRules& rules, const LayoutBox& before, const LayoutBox& after) {
  const float y = after.center_y(), margin = after.height();
  const Interval gap{std::max(before.center_x(), before.right - margin / 3),
                     std::min(after.center_x(), after.left + margin / 3)};
  return std::ranges::any_of(select_rules(rules.vertical, {gap.start - margin, gap.end + margin}),
                             [&](const LayoutRule& rule) {
                               return rule.extent.contains(y) && gap.contains(rule.get_position(y));
                             });
}

/// Whether the word is a sign that can be set apart from the text that it introduces.
bool is_prefix_sign(TextView word, TextView next) {
  if (word.size() != 1) return false;
  if (TextView(U"$€£¥₹").find(word[0]) != TextView::npos) return is_numeric(next);
  return is_bullet(word) && !is_numeric(word);
}

}  // namespace

Phrase make_phrase(const PageWords& page, std::span<const int> indices) {
  const Interval x_range = compute_extent(page.boxes, indices, get_x_range);
  const LayoutBox& widest =
      page.boxes[std::ranges::max(indices, {}, [&](int i) { return page.boxes[i].width(); })];
  Phrase phrase{{x_range.start, widest.top, x_range.end, widest.baseline},
                {indices.begin(), indices.end()},
                {}};
  for (int i : indices) {
    phrase.box.word_count += page.boxes[i].word_count;
    append_text(phrase.text, page.words[i]->text);
  }
  return phrase;
}

float compute_min_phrase_gap(const PageWords& page, const std::vector<BoxIndices>& lines,
                             const PhraseParams& params) {
  return std::max(params.min_gap_space_count * estimate_space(page, lines, params), params.min_gap);
}

PhraseRows group_phrases(const PageWords& page, const BoxIndices& indices,
                         const PhraseParams& params) {
  std::vector<BoxIndices> lines = group_lines(page.boxes, indices, params.lines);
  const float text_height = compute_text_height(page.boxes, indices);
  PhraseRows result{{}, text_height, text_height * estimate_space(page, lines, params)};
  const float min_gap = compute_min_phrase_gap(page, lines, params);
  for (BoxIndices& line : lines) {
    std::erase_if(line, [&](int i) { return is_leader(page.words[i]->text); });
    PhraseRow row;
    for (size_t first = 0, end = 1; first < line.size(); ++end) {
      if (end < line.size()) {
        const LayoutBox &before = page.boxes[line[end - 1]], &after = page.boxes[line[end]];
        const bool has_prefix = end == first + 1 && is_prefix_sign(page.words[line[first]]->text,
                                                                   page.words[line[end]]->text);
        const float height = std::max(std::min(before.height(), after.height()), text_height);
        if (after.left - before.right < (has_prefix ? params.max_prefix_gap : min_gap) * height &&
            !has_rule_between(page.rules, before, after)) {
          continue;
        }
      }
      row.phrases.push_back(make_phrase(page, std::span(line).subspan(first, end - first)));
      first = end;
    }
    if (row.phrases.empty()) continue;
    row.x_range = compute_extent(page.boxes, line, get_x_range);
    row.y_range = {compute_median(page.boxes, line, &LayoutBox::top),
                   compute_median(page.boxes, line, &LayoutBox::baseline)};
    result.rows.push_back(std::move(row));
  }
  return result;
}

}  // namespace ocrfast::layout
