#include "recognize/path_metrics.h"

#include <algorithm>
#include <cmath>

#include "image/histogram.h"

namespace ocrfast::recognize {

LineMetrics apply_path_rows(const image::LineImage& line, LineMetrics measured) {
  const image::Plane& pixels = line.pixels;
  const float height = line.path->height;
  measured.top = (static_cast<float>(pixels.height()) - height) / 2;
  measured.baseline = measured.top + height;
  if (measured.has_certain_polarity) return measured;

  // The rows just above and below the text are mostly background.
  const int top = static_cast<int>(measured.top), bottom = static_cast<int>(measured.baseline);
  const int gap = static_cast<int>(height / 8) + 1;
  const int margin = std::max(static_cast<int>((pixels.width() - line.path->length) / 2), 0);
  int difference = 0;
  for (int left = margin; left < pixels.width() - margin; left += 2 * (bottom - top) + 1) {
    const int right = std::min(left + 2 * (bottom - top) + 1, pixels.width() - margin);
    image::Histogram outside;
    for (int y : {std::max(top - gap, 0), std::min(bottom + gap, pixels.height() - 1)}) {
      for (int x = left; x < right; x += gap) outside.add(pixels.row(y)[x]);
    }
    const image::Histogram inside(pixels, {left, top, right, bottom}, 150);
    difference += (right - left) *
                  (inside.compute_quantile(0.1f) + inside.compute_quantile(0.9f) -
                   2 * outside.compute_quantile(0.5f)) /
                  (bottom - top + 1);
  }
  measured.is_light_on_dark = difference > 0;
  return measured;
}

TextRegion approximate_path(const LinePath& path, const Box& strip, int image_width,
                            int image_height) {
  Box box = compute_bounding_box(path.map_box(strip), image_width, image_height);
  if (find_upright_turns(path.direction) != 0) return {box, 0, path.height};
  const float slope = path.direction.y / path.direction.x;
  const float y = path.center.y + slope * (static_cast<float>(box.left) - path.center.x);
  const float half_height = static_cast<float>(strip.height()) / (2 * path.direction.x);
  box.top = static_cast<int>(std::lround(y - half_height));
  box.bottom = static_cast<int>(std::lround(y + half_height));
  return {box, slope, path.height};
}

void map_words_to_image(const image::LineImage& line, const Box& image_bounds,
                        std::span<Word> words) {
  if (!line.path) return;
  const auto map_box = [&](const Box& box) {
    return compute_bounding_box(line.path->map_box(box), image_bounds.right, image_bounds.bottom);
  };
  for (Word& word : words) {
    word.polygon = line.path->map_box(word.box);
    word.box = {};
    for (Character& character : word.characters)
      word.box.include(character.box = map_box(character.box));
  }
}

}  // namespace ocrfast::recognize
