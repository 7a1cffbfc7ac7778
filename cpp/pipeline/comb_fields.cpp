#include "pipeline/comb_fields.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <utility>

namespace ocrfast::pipeline {
namespace {

/// Returns the stroke through the center row of `character`, if it has a separator's shape.
std::optional<Box> trace_separator(const image::Image& image, const Box& character,
                                   const CombParams& params) {
  const int center_y = (character.top + character.bottom) / 2;
  const int background = image.get_gray_value(character.left - 3, center_y);
  const auto is_foreground = [&](int x, int y) {
    return x >= 0 && x < image.width && y >= 0 && y < image.height &&
           std::abs(image.get_gray_value(x, y) - background) > params.min_contrast;
  };
  Box box{character.left, center_y, 0, center_y};
  while (box.left < character.right && !is_foreground(box.left, center_y)) ++box.left;
  for (box.right = box.left; is_foreground(box.right, center_y);) ++box.right;
  if (box.width() == 0 || box.width() > character.height()) return std::nullopt;
  // One pixel to either side allows for the skew of a scan.
  const auto has_stroke = [&](int y) {
    const int x = (box.left + box.right) / 2;
    return is_foreground(x - 1, y) || is_foreground(x, y) || is_foreground(x + 1, y);
  };
  while (has_stroke(box.top - 1)) --box.top;
  while (has_stroke(box.bottom)) ++box.bottom;
  if (box.width() > params.max_width * box.height() + 1) return std::nullopt;

  const auto has_rule = [&](int start_x, int direction) {
    for (int i = 0; i < params.min_rule_length * box.height(); ++i) {
      const int x = start_x + direction * i;
      if (!is_foreground(x, box.bottom - 2) && !is_foreground(x, box.bottom - 1) &&
          !is_foreground(x, box.bottom))
        return false;
    }
    return true;
  };
  if (!has_rule(box.left - 1, -1) && !has_rule(box.right, 1)) return std::nullopt;
  return box;
}

/// Appends the `strokes`, which are ordered from left to right, that form a comb.
void add_regular_strokes(std::vector<Box> strokes, const CombParams& params,
                         std::vector<Box>& separators) {
  if (strokes.size() < params.min_separator_count) return;
  const auto get_tolerance = [&](int length) {
    return params.tolerance * length + params.tolerance_pixels;
  };
  std::vector<Box> by_height = strokes;
  std::ranges::sort(by_height, {}, &Box::height);
  const int height = by_height[by_height.size() / 2].height();
  std::erase_if(strokes, [&](const Box& stroke) {
    return std::abs(stroke.height() - height) > get_tolerance(height);
  });
  if (strokes.size() < params.min_separator_count) return;
  std::vector<int> distances;
  for (size_t i = 1; i < strokes.size(); ++i)
    distances.push_back(strokes[i].left - strokes[i - 1].left);
  const int pitch = std::ranges::min(distances);
  const auto is_multiple = [&](int distance) {
    return std::abs(std::remainder(distance, pitch)) <= get_tolerance(distance);
  };
  if (pitch > 0 && std::ranges::all_of(distances, is_multiple))
    separators.insert(separators.end(), strokes.begin(), strokes.end());
}

}  // namespace

std::vector<Box> find_comb_separators(const image::Image& image, const Page& page,
                                      const CombParams& params) {
  std::vector<Box> separators;
  for (const std::vector<Line>* lines : {&page.lines, &page.rejected_lines}) {
    for (const Line& line : *lines) {
      std::vector<Box> strokes;
      for (const Word& word : line.words) {
        for (size_t i = 0; i < word.text.size() && line.rotation == 0; ++i) {
          if (word.text[i] != U'1') continue;
          if (const auto stroke = trace_separator(image, word.characters[i].box, params))
            strokes.push_back(*stroke);
        }
      }
      add_regular_strokes(std::move(strokes), params, separators);
    }
  }
  return separators;
}

image::Image erase_separators(const image::Image& image, std::span<const Box> separators,
                              simd::Buffer<uint8_t>& storage) {
  constexpr int kMargin = 2;  // In pixels, for antialiasing and skew.
  const ptrdiff_t step = image.step, stride = image.width * step;
  storage.resize(stride * image.height);
  for (int y = 0; y < image.height; ++y) std::memcpy(&storage[y * stride], image.row(y), stride);
  for (const Box& box : separators) {
    const int left = std::max(box.left - kMargin, 0);
    const int right = std::min(box.right + kMargin, image.width);
    const int source_x = left > 0 ? left - 1 : std::min(right, image.width - 1);
    for (int y = std::max(box.top - kMargin, 0); y < box.bottom; ++y) {
      for (int x = left; x < right; ++x)
        std::memcpy(&storage[y * stride + x * step], image.row(y) + source_x * step, step);
    }
  }
  return {storage.data(), image.width, image.height, image.step, stride};
}

}  // namespace ocrfast::pipeline
