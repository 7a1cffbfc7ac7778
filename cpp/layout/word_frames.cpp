#include "layout/word_frames.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace ocrfast::layout {
namespace {

/// The inverse of a clockwise rotation about the origin by `quarter_turns`.
Point rotate_back(Point point, int quarter_turns) {
  for (int i = 0; i < quarter_turns; ++i) point = {point.y, -point.x};
  return point;
}

std::optional<WordFrame> compute_slanted_frame(const Polygon& corners,
                                               const WordFrameParams& params) {
  const Point advance{corners[2].x - corners[3].x, corners[2].y - corners[3].y};
  const auto [minor, major] = std::minmax({std::abs(advance.x), std::abs(advance.y)});
  if (minor <= params.min_slope * major) return std::nullopt;
  const Point em{corners[0].x - corners[3].x, corners[0].y - corners[3].y};
  const Point origin{corners[3].x + params.descent * em.x, corners[3].y + params.descent * em.y};
  return WordFrame{origin, advance, em, true};
}

}  // namespace

std::vector<WordFrame> compute_word_frames(const Page& page, const WordFrameParams& params) {
  std::vector<WordFrame> frames;
  for (const Line& line : page.lines) {
    const int turns = (line.rotation / 90 + 3 * line.is_vertical) % 4;
    const Box line_box = rotate_box(compute_bounding_box(line), 0, 0, turns);
    for (const Word& word : line.words) {
      if (word.polygon && !line.is_vertical) {
        if (const auto frame = compute_slanted_frame(*word.polygon, params)) {
          frames.push_back(*frame);
          continue;
        }
      }
      const Box box = rotate_box(word.box, 0, 0, turns);
      float size = static_cast<float>(std::max(line_box.height(), 1));
      float baseline = static_cast<float>(line_box.bottom) - params.descent * size;
      if (word.text_height > 0 && !line.is_vertical) {
        size = word.text_height / params.cap_height;
        baseline = static_cast<float>(box.bottom) - word.descent;
      }
      frames.push_back({rotate_back({static_cast<float>(box.left), baseline}, turns),
                        rotate_back({static_cast<float>(std::max(box.width(), 1)), 0}, turns),
                        rotate_back({0, -size}, turns), false});
    }
  }
  return frames;
}

}  // namespace ocrfast::layout
