#include "core/page.h"

#include <algorithm>
#include <stdexcept>

namespace ocrfast {
namespace {

void check_image_size(const char* names, int width, int height) {
  if (std::min(width, height) >= 1) return;
  throw std::invalid_argument(std::string(names) + " must be positive, got " +
                              std::to_string(width) + " and " + std::to_string(height));
}

void scale_interval(int& start, int& end, int64_t size, int64_t new_size) {
  start = static_cast<int>(start * new_size / size);
  end = static_cast<int>((end * new_size + size - 1) / size);
}

}  // namespace

Box compute_bounding_box(const Line& line) {
  Box box;
  for (const Word& word : line.words) box.include(word.box);
  return box;
}

std::u32string join_text(const Page& page) {
  const std::vector<Line>& lines = page.lines;
  std::u32string text;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (i > 0) text += lines[i].block_index == lines[i - 1].block_index ? U"\n" : U"\n\n";
    for (const Word& word : lines[i].words) {
      if (&word != &lines[i].words.front()) text += U' ';
      text += word.text;
    }
  }
  return text;
}

void scale_boxes(Page& page, int width, int height, int new_width, int new_height) {
  check_image_size("width and height", width, height);
  check_image_size("new_width and new_height", new_width, new_height);
  const float x_scale = static_cast<float>(new_width) / static_cast<float>(width);
  const float y_scale = static_cast<float>(new_height) / static_cast<float>(height);
  for (Rule& rule : page.rules)
    for (Point* point : {&rule.start, &rule.end}) *point = {point->x * x_scale, point->y * y_scale};
  page.skew_slope *= page.rotation % 180 ? x_scale / y_scale : y_scale / x_scale;
  const auto scale_line = [&](Line& line) {
    const float height_scale = line.rotation % 180 ? x_scale : y_scale;
    for (Word& word : line.words) {
      word.text_height *= height_scale, word.descent *= height_scale;
      if (!word.polygon) continue;
      for (Point& corner : *word.polygon) corner = {corner.x * x_scale, corner.y * y_scale};
    }
    transform_boxes(line.words, [&](Box& box) {
      scale_interval(box.left, box.right, width, new_width);
      scale_interval(box.top, box.bottom, height, new_height);
    });
  };
  std::ranges::for_each(page.lines, scale_line);
  std::ranges::for_each(page.rejected_lines, scale_line);
}

}  // namespace ocrfast
