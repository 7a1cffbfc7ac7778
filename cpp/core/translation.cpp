#include "core/translation.h"

#include <optional>

namespace ocrfast {
namespace {

void translate_point(Point& point, int x_offset, int y_offset) {
  point.x += static_cast<float>(x_offset);
  point.y += static_cast<float>(y_offset);
}

void translate_polygon(std::optional<Polygon>& polygon, int x_offset, int y_offset) {
  if (!polygon) return;
  for (Point& corner : *polygon) translate_point(corner, x_offset, y_offset);
}

}  // namespace

void translate_words(std::span<Word> words, int x_offset, int y_offset) {
  for (Word& word : words) {
    word.box = translate_box(word.box, x_offset, y_offset);
    translate_polygon(word.polygon, x_offset, y_offset);
    for (Character& character : word.characters)
      character.box = translate_box(character.box, x_offset, y_offset);
  }
}

void translate_page(Page& page, int x_offset, int y_offset) {
  for (auto* lines : {&page.lines, &page.rejected_lines}) {
    for (Line& line : *lines) {
      translate_words(line.words, x_offset, y_offset);
      translate_polygon(line.polygon, x_offset, y_offset);
    }
  }
  for (Rule& rule : page.rules) {
    translate_point(rule.start, x_offset, y_offset);
    translate_point(rule.end, x_offset, y_offset);
  }
}

}  // namespace ocrfast
