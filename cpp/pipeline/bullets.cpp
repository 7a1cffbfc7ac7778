#include "pipeline/bullets.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

namespace ocrfast::pipeline {
namespace {

Box expand_box(const Box& box, int margin) {
  return {box.left - margin, box.top - margin, box.right + margin, box.bottom + margin};
}

/// Returns the isolated, symmetric mark before `segment`.
std::optional<Box> find_bullet(const image::Image& image, const RecognizedSegment& segment,
                               const BulletParams& params) {
  const float height = segment.text_height();
  const auto to_pixels = [&](float length) {
    return static_cast<int>(std::lround(length * height));
  };
  const Box& region = segment.region.box;
  const float y_offset = segment.region.slope *
                         static_cast<float>(2 * segment.left() - region.left - region.right) / 2;
  const int y = static_cast<int>(segment.baseline + y_offset - params.rise * height);
  int x = segment.left() - std::max(to_pixels(params.min_gap), 2);
  const int background = image.get_gray_value(x, y);
  const auto is_foreground = [&](int column, int row) {
    return std::abs(image.get_gray_value(column, row) - background) > params.min_contrast;
  };
  const int min_x = std::max(segment.left() - to_pixels(params.max_gap), 0);
  while (x > min_x && !is_foreground(x, y)) --x;
  if (x <= min_x) return std::nullopt;

  const auto include_foreground = [&](Box box, int margin) {
    const Box area = expand_box(box, margin);
    for (int row = area.top; row < area.bottom; ++row)
      for (int column = area.left; column < area.right; ++column)
        if (is_foreground(column, row)) box.include({column, row, column + 1, row + 1});
    return box;
  };
  Box box{x, y, x + 1, y + 1};
  for (Box previous; box != previous;) {
    previous = std::exchange(box, include_foreground(box, std::max(to_pixels(params.margin), 2)));
    if (std::max(box.width(), box.height()) > to_pixels(params.max_size)) return std::nullopt;
  }
  const auto [smaller, larger] = std::minmax({box.width(), box.height()});
  if (smaller < std::max(to_pixels(params.min_size), 3) ||
      static_cast<float>(larger - smaller - 1) >
          params.max_size_difference * static_cast<float>(larger)) {
    return std::nullopt;
  }
  int symmetric_count = 0;
  for (int row = box.top; row < box.bottom; ++row) {
    for (int column = box.left; column < box.right; ++column) {
      const bool value = is_foreground(column, row);
      symmetric_count += value == is_foreground(box.left + box.right - 1 - column, row) &&
                         value == is_foreground(column, box.top + box.bottom - 1 - row);
    }
  }
  // A plus sign is symmetric too, but has no pixels on its diagonals.
  const int inset = (smaller + 1) / 4;
  const bool is_round = is_foreground(box.left + inset, box.top + inset) ||
                        !is_foreground((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  return is_round && static_cast<float>(symmetric_count) >=
                         params.min_symmetry * static_cast<float>(smaller * larger)
             ? std::optional(box)
             : std::nullopt;
}

}  // namespace

void mark_list_items(const image::Image& image, std::vector<RecognizedSegment>& segments,
                     const BulletParams& params) {
  struct Bullet {
    Box box;
    RecognizedSegment* segment;
  };
  std::vector<Bullet> bullets;
  for (RecognizedSegment& segment : segments) {
    if (segment.words[0].text.size() + segment.words.size() < 3) continue;
    if (const std::optional<Box> box = find_bullet(image, segment, params))
      bullets.push_back({*box, &segment});
  }
  if (bullets.size() < 2) return;
  std::ranges::sort(bullets, {}, [](const Bullet& bullet) { return bullet.box.top; });
  // A mark that has been recognized is the end or the whole of another segment.
  std::vector<bool> is_recognized(bullets.size());
  for (const RecognizedSegment& segment : segments) {
    const Box& word = segment.words.back().box;
    auto bullet = std::ranges::lower_bound(bullets, word.top - word.height(), {},
                                           [](const Bullet& each) { return each.box.top; });
    for (; bullet != bullets.end() && bullet->box.top < word.bottom; ++bullet)
      if (bullet->box.overlaps(word)) is_recognized[bullet - bullets.begin()] = true;
  }
  std::erase_if(bullets,
                [&](const Bullet& bullet) { return is_recognized[&bullet - bullets.data()]; });
  std::ranges::stable_sort(bullets, {}, [](const Bullet& bullet) { return bullet.box.left; });
  for (size_t i = 0; i < bullets.size(); ++i) {
    const auto is_aligned_with = [&](size_t other) {
      return other < bullets.size() &&
             static_cast<float>(std::abs(bullets[other].box.left - bullets[i].box.left)) <
                 params.alignment_tolerance * bullets[i].segment->text_height();
    };
    bullets[i].segment->words[0].follows_bullet = is_aligned_with(i - 1) || is_aligned_with(i + 1);
  }
}

}  // namespace ocrfast::pipeline
