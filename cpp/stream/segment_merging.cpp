#include "stream/segment_merging.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>
#include <utility>

#include "stream/boxes.h"

namespace ocrfast::stream {
namespace {

Box get_frozen_box(const Word& word) { return expand_box(word.box, 1, 1); }

bool has_word_changed(const MergeContext& context, const Word& word) {
  return std::ranges::any_of(word.characters, [&](const Character& character) {
    // A small character, such as a period, may be read from mere noise, which has less contrast
    // than the text around it.
    const Box box = expand_box(character.box, 1, 1);
    const int reach = word.box.height() / 2;
    const Box surroundings{box.left - reach, word.box.top, box.right + reach, word.box.bottom};
    return context.difference.is_significant(box, context.params.significance,
                                             intersect_boxes(surroundings, word.box));
  });
}

bool has_any_word_changed(const MergeContext& context, std::span<const Word> words) {
  return std::ranges::any_of(words,
                             [&](const Word& word) { return has_word_changed(context, word); });
}

void freeze_words(std::span<const Word> words, MergeOutcome& outcome) {
  for (const Word& word : words) outcome.frozen_boxes.push_back(get_frozen_box(word));
}

/// Gives each unchanged part of `new_words` the reading that it has in `known_words`. A part is a
/// run of words, from both, that overlap horizontally and have the same ends.
void restore_unchanged_words(const MergeContext& context, std::span<const Word> known_words,
                             std::vector<Word>& new_words, MergeOutcome& outcome) {
  if (context.is_constrained) return;
  for (size_t known_start = 0, start = 0;
       known_start < known_words.size() && start < new_words.size();) {
    const Box &known_box = known_words[known_start].box, &box = new_words[start].box;
    const int tolerance = known_box.height() / 2;
    if (std::abs(known_box.left - box.left) > tolerance || !known_box.overlaps(box)) {
      ++(known_box.left < box.left ? known_start : start);
      continue;
    }
    size_t known_end = known_start + 1, end = start + 1;
    const auto get_excess = [&] {
      return new_words[end - 1].box.right - known_words[known_end - 1].box.right;
    };
    while (get_excess() > tolerance ? known_end < known_words.size()
                                    : get_excess() < -tolerance && end < new_words.size())
      ++(get_excess() > 0 ? known_end : end);
    const auto known = known_words.subspan(known_start, known_end - known_start);
    const auto fresh = std::span<const Word>(new_words).subspan(start, end - start);
    if (std::abs(get_excess()) <= tolerance &&
        !std::ranges::equal(known, fresh, {}, &Word::text, &Word::text) &&
        !has_any_word_changed(context, known) && !has_any_word_changed(context, fresh)) {
      freeze_words(known, outcome);
      outcome.differs_from_new = true;
      const auto first = new_words.begin() + static_cast<ptrdiff_t>(start);
      new_words.insert(new_words.erase(first, first + std::ssize(fresh)), known.begin(),
                       known.end());
      end = start + known.size();
    }
    known_start = known_end, start = end;
  }
}

/// Returns whether two segments are readings of the same part of a line.
bool share_text(const RecognizedSegment& a, const RecognizedSegment& b) {
  const int left = std::max(a.left(), b.left()), right = std::min(a.right(), b.right());
  if (2 * (right - left) <= std::min(a.right() - a.left(), b.right() - b.left())) return false;
  const auto get_center_y = [&](const RecognizedSegment& segment) {
    const Box& box = segment.region.box;
    return (segment.top + segment.baseline) / 2 +
           segment.region.slope * static_cast<float>(left + right - box.left - box.right) / 2;
  };
  return 2 * std::abs(get_center_y(a) - get_center_y(b)) <
         std::min(a.text_height(), b.text_height());
}

/// Returns, for each segment, the indices of those that share its text. Only pairs of a known
/// segment (an index below `known_count`) and a new one count.
std::vector<std::vector<size_t>> link_segments(std::span<const RecognizedSegment> segments,
                                               size_t known_count) {
  std::vector<Box> boxes;
  for (const RecognizedSegment& segment : segments) boxes.push_back(compute_text_box(segment));
  std::vector<size_t> order(segments.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](size_t index) { return boxes[index].top; });
  std::vector<std::vector<size_t>> links(segments.size());
  for (auto a = order.begin(); a != order.end(); ++a) {
    for (auto b = a + 1; b != order.end() && boxes[*b].top < boxes[*a].bottom; ++b) {
      if ((*a < known_count) == (*b < known_count) || !share_text(segments[*a], segments[*b]))
        continue;
      links[*a].push_back(*b), links[*b].push_back(*a);
    }
  }
  return links;
}

/// Sets the flag of every segment that is linked, directly or not, to one whose flag is set.
void propagate_flags(const std::vector<std::vector<size_t>>& links, std::vector<uint8_t>& flags) {
  std::vector<size_t> stack;
  for (size_t i = 0; i < flags.size(); ++i) {
    if (flags[i]) stack.push_back(i);
  }
  while (!stack.empty()) {
    const size_t index = stack.back();
    stack.pop_back();
    for (size_t other : links[index]) {
      if (!std::exchange(flags[other], 1)) stack.push_back(other);
    }
  }
}

}  // namespace

MergeOutcome merge_segments(const MergeContext& context,
                            std::vector<RecognizedSegment>& known_segments,
                            std::vector<RecognizedSegment> new_segments) {
  const size_t known_count = known_segments.size();
  std::vector<RecognizedSegment> segments = std::exchange(known_segments, {});
  std::ranges::move(new_segments, std::back_inserter(segments));
  const auto links = link_segments(segments, known_count);

  // A known segment with this flag is removed, and a new one is added.
  std::vector<uint8_t> is_changed(segments.size());
  for (size_t i = 0; i < segments.size(); ++i) {
    const auto is_flagged = [&](size_t other) { return is_changed[other] != 0; };
    const auto covers_segment = [&](size_t other) {
      return contains_box(compute_extent(segments[other], context.params.extent),
                          compute_text_box(segments[i]));
    };
    if (i < known_count) {
      is_changed[i] = !context.has_scrolled && has_any_word_changed(context, segments[i].words);
    } else if (context.has_scrolled || (context.has_unread_text && links[i].empty())) {
      is_changed[i] = std::ranges::none_of(links[i], covers_segment);
    } else {
      is_changed[i] = std::ranges::any_of(links[i], is_flagged) ||
                      has_any_word_changed(context, segments[i].words);
    }
  }
  propagate_flags(links, is_changed);

  MergeOutcome outcome;
  for (size_t i = segments.size(); i-- > 0;) {  // New segments first: they copy from known ones.
    RecognizedSegment& segment = segments[i];
    const bool is_known = i < known_count;
    if (!is_changed[i] && !context.has_scrolled) freeze_words(segment.words, outcome);
    (is_changed[i] ? outcome.differs_from_known : outcome.differs_from_new) = true;
    if (is_known && is_changed[i] && links[i].empty())
      outcome.lost_boxes.push_back(compute_text_box(segment));
    if (is_known == static_cast<bool>(is_changed[i])) continue;
    if (!is_known && !context.has_scrolled) {
      for (size_t other : links[i])
        restore_unchanged_words(context, segments[other].words, segment.words, outcome);
    }
    known_segments.push_back(std::move(segment));
  }
  std::ranges::reverse(known_segments);
  return outcome;
}

MergeOutcome merge_pages(const MergeContext& context, Page& known_page, Page new_page) {
  const auto has_page_changed = [&](const Page& page) {
    const auto has_line_changed = [&](const Line& line) {
      return has_any_word_changed(context, line.words);
    };
    return std::ranges::any_of(page.lines, has_line_changed) ||
           std::ranges::any_of(page.rejected_lines, has_line_changed);
  };
  MergeOutcome outcome;
  outcome.differs_from_known =
      context.has_unread_text || has_page_changed(known_page) || has_page_changed(new_page);
  if (!outcome.differs_from_known) {
    for (const Page* page : {&known_page, &new_page}) {
      for (const Line& line : page->lines) freeze_words(line.words, outcome);
    }
    return outcome;
  }
  if (known_page.lines.size() == new_page.lines.size()) {
    for (size_t i = 0; i < new_page.lines.size(); ++i)
      restore_unchanged_words(context, known_page.lines[i].words, new_page.lines[i].words, outcome);
  }
  known_page = std::move(new_page);
  return outcome;
}

}  // namespace ocrfast::stream
