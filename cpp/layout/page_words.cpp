#include "layout/page_words.h"

#include <algorithm>

#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

/// Rotates about the origin, since only relative positions are needed.
Box rotate_upright(const Box& box, const Page& page) {
  return rotate_box(box, 0, 0, page.rotation / 90);
}

}  // namespace

PageWords::PageWords(const Page& source) : page(source) {
  for (const Line& line : page.lines) {
    const auto line_height =
        static_cast<float>(rotate_upright(compute_bounding_box(line), page).height());
    const auto line_bottom = rotate_upright(compute_bounding_box(line), page).bottom;
    BoxIndices& indices = lines.emplace_back();
    for (const Word& word : line.words) {
      const Box box = rotate_upright(word.box, page);
      const bool has_metrics = word.text_height > 0;
      const float baseline = has_metrics ? static_cast<float>(box.bottom) - word.descent
                                         : static_cast<float>(line_bottom);
      const Point base =
          deskew_point({static_cast<float>(box.left + box.right) / 2, baseline}, page.skew_slope);
      const float half_width = static_cast<float>(std::max(box.width(), 0)) / 2;
      indices.push_back(static_cast<int>(words.size()));
      words.push_back(&word);
      boxes.push_back({.left = base.x - half_width,
                       .top = base.y - std::max(has_metrics ? word.text_height : line_height, 1.0f),
                       .right = base.x + half_width,
                       .baseline = base.y,
                       .word_count = count_prose_words(word.text)});
    }
    if (is_upright(line)) append_indices(upright_indices, indices);
  }
  if (upright_indices.empty()) return;
  std::vector<Rule> upright_rules;
  for (const Rule& rule : page.rules)
    upright_rules.push_back(rotate_rule(rule, 0, 0, page.rotation / 90));
  rules = deskew_rules(upright_rules, page.skew_slope, compute_text_height(boxes, upright_indices));
}

float PageWords::get_character_x(int word_index, size_t character_index) const {
  const Word& word = *words[word_index];
  const Box box = rotate_upright(word.characters[character_index].box, page);
  return boxes[word_index].left + static_cast<float>(box.left + box.right) / 2 -
         static_cast<float>(rotate_upright(word.box, page).left);
}

}  // namespace ocrfast::layout
