#include "layout/paragraphs.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

bool starts_with_marker(const PageWords& page, const Phrase& line) {
  const Text& word = page.words[line.word_indices[0]]->text;
  // An initial, as in "J. Smith", is not a list number.
  const bool is_initial = word.size() == 2 && is_upper(word[0]) && word[1] == U'.';
  return page.words[line.word_indices[0]]->follows_bullet ||
         (line.word_indices.size() > 1 &&
          (is_bullet(word) || (is_enumerator(word) && !is_initial)));
}

bool is_list_of_lines(const std::vector<Phrase>& lines, const ParagraphParams& params) {
  float word_count = 0, lowercase_count = 0;
  for (const Phrase& line : lines) {
    word_count += static_cast<float>(line.box.word_count);
    lowercase_count += is_lower(line.text[0]) || is_unspaced(line.text[0]);
  }
  // Two lines are as likely to be a title.
  const auto count = static_cast<float>(lines.size());
  return count > 2 && word_count <= params.max_item_word_count * count &&
         lowercase_count <= params.max_lowercase_fraction * count;
}

bool starts_paragraph(const PageWords& page, const Paragraph& current, const Phrase& line,
                      const Interval& block, const ParagraphParams& params) {
  const Phrase& previous = current.lines.back();
  const float height = previous.box.height();
  const auto [smaller, larger] = std::minmax({height, line.box.height()});
  const Text& first_word = page.words[line.word_indices[0]]->text;
  const bool is_continued = is_lower(first_word[0]) && !ends_sentence(previous.text);
  if (larger > params.max_size_ratio * smaller && !is_continued) return true;
  const float word_width =
      is_unspaced(first_word[0]) ? height : page.boxes[line.word_indices[0]].width();
  const float free_width =
      block.length() - previous.box.width() - word_width -
      std::min(previous.box.left - block.start, block.end - previous.box.right);
  const float right_margin = block.end - previous.box.right - word_width;
  const float margin = params.min_free_width * height;
  const float indent = line.box.left - previous.box.left;
  if (starts_with_marker(page, line)) {
    // In running text, a line can start with a dash or with a number that ends a sentence.
    const bool is_symbol = page.words[line.word_indices[0]]->follows_bullet ||
                           (is_bullet(first_word) && !is_numeric(first_word));
    return is_symbol || current.has_marker || ends_sentence(previous.text) || right_margin > margin;
  }
  if (ends_with_hyphen(previous.text)) return false;
  if (ends_sentence(previous.text)) {
    const bool hangs = current.has_marker && current.lines.size() == 1 &&
                       !page.words[previous.word_indices[0]]->follows_bullet;
    const bool leaves_item = current.has_marker && !hangs && indent < -params.min_indent * height;
    return right_margin > margin || leaves_item || (indent > params.min_indent * height && !hangs);
  }
  const bool is_centered = std::abs(previous.box.center_x() - line.box.center_x()) < height &&
                           std::abs(indent) > params.min_indent * height;
  const float unused_width = is_centered ? free_width : right_margin;
  return unused_width >
         margin + (is_continued ? 2 : 1) * params.ragged_width_fraction * block.length();
}

}  // namespace

bool ends_sentence(TextView text) {
  const size_t last = text.find_last_not_of(U"\"'”’)]»」』");
  return last != TextView::npos && TextView(U".!?:…。！？：").find(text[last]) != TextView::npos;
}

std::vector<Paragraph> split_paragraphs(const PageWords& page, std::span<const BoxIndices> lines,
                                        const ParagraphParams& params) {
  if (lines.empty()) return {};
  std::vector<Phrase> phrases;
  for (const BoxIndices& line : lines) phrases.push_back(make_phrase(page, line));
  const bool has_separate_lines = is_list_of_lines(phrases, params);
  std::vector<Paragraph> paragraphs;
  for (size_t i = 0; i < phrases.size(); ++i) {
    Interval block = get_x_range(phrases[i].box);
    const size_t end = std::min(i + params.margin_line_count, phrases.size());
    for (size_t j = i - std::min(i, params.margin_line_count); j < end; ++j)
      block.include(get_x_range(phrases[j].box));
    if (i == 0 || has_separate_lines ||
        starts_paragraph(page, paragraphs.back(), phrases[i], block, params))
      paragraphs.push_back({{}, starts_with_marker(page, phrases[i])});
    paragraphs.back().lines.push_back(phrases[i]);
  }
  return paragraphs;
}

}  // namespace ocrfast::layout
