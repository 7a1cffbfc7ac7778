#include "detect/digit_rows.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <functional>

namespace ocrfast::detect {
namespace {

/// Widens `region` along its slope to cover the columns from `left` to `right`.
void extend_region(TextRegion& region, int left, int right) {
  Box& box = region.box;
  left = std::min(left, box.left);
  const int y_offset = compute_rounded_y_offset(region, left - box.left);
  box = {left, box.top + y_offset, std::max(right, box.right), box.bottom + y_offset};
}

/// Scans the columns from `start` toward `end`. Returns the first with a vertical edge that extends
/// above and below the text of `region`, or `end`.
int find_rule(const image::Image& image, const TextRegion& region, int start, int end,
              const DigitRowParams& params) {
  const int direction = end < start ? -1 : 1, step = params.gradient_step * direction;
  for (int x = start; x != end; x += direction) {
    const auto has_edge = [&](float distance) {
      const auto y = static_cast<int>(compute_center_y(region, x) + distance * *region.text_height);
      const int gray_value = image.get_gray_value(x, y);
      return std::max(std::abs(image.get_gray_value(x + step, y) - gray_value),
                      std::abs(image.get_gray_value(x + 2 * step, y) - gray_value)) >
             params.min_rule_contrast;
    };
    if (has_edge(-params.rule_probe_distance) && has_edge(0) &&
        has_edge(params.rule_probe_distance)) {
      return x;
    }
  }
  return end;
}

/// Merges `next`, which starts no further left, into `row` if it is a digit or punctuation of that
/// row. Returns whether it did.
bool try_merge(const image::Image& image, TextRegion& row, const TextRegion& next,
               const DigitRowParams& params) {
  const bool is_row_taller = *row.text_height >= *next.text_height;
  TextRegion taller = is_row_taller ? row : next, shorter = is_row_taller ? next : row;
  const float height = *taller.text_height, gap = static_cast<float>(next.box.left - row.box.right);
  const float offset =
      std::abs(compute_center_y(row, next.box.left) - compute_center_y(next, next.box.left));
  const bool is_digit = *shorter.text_height > params.min_digit_height * height;
  const bool is_adjacent =
      is_digit ? offset < params.max_digit_offset * height && gap < params.max_digit_gap * height
               : static_cast<float>(shorter.box.width()) < params.max_punctuation_width * height &&
                     offset < params.max_punctuation_offset * height &&
                     gap < params.max_punctuation_gap * height;
  if (!is_adjacent) return false;
  if (gap > params.min_rule_gap * height &&
      find_rule(image, taller, row.box.right, next.box.left, params) < next.box.left) {
    return false;
  }
  extend_region(taller, row.box.left, std::max(row.box.right, next.box.right));
  extend_region(shorter, taller.box.left, taller.box.right);
  if (is_digit) taller.box.include(shorter.box);
  row = taller;
  return true;
}

}  // namespace

std::vector<TextRegion> merge_digit_rows(const image::Image& image, std::vector<TextRegion> regions,
                                         const DigitRowParams& params) {
  std::ranges::stable_sort(regions, {}, [](const TextRegion& region) { return region.box.left; });
  std::vector<TextRegion> rows;
  std::vector<size_t> open_rows;
  for (const TextRegion& region : regions) {
    std::erase_if(open_rows, [&](size_t i) {
      return static_cast<float>(region.box.left - rows[i].box.right) >
             params.max_search_distance * *rows[i].text_height;
    });
    const auto row = std::ranges::find_if(
        open_rows, [&](size_t i) { return try_merge(image, rows[i], region, params); });
    if (row != open_rows.end()) continue;
    open_rows.push_back(rows.size());
    rows.push_back(region);
  }
  std::ranges::stable_sort(rows, std::greater{},
                           [](const TextRegion& row) { return row.box.width(); });
  for (TextRegion& row : rows) {
    const auto margin = static_cast<int>(params.end_margin * *row.text_height);
    const Box box = row.box;
    const int left = find_rule(image, row, box.left, std::max(box.left - margin, 0), params);
    const int right =
        find_rule(image, row, box.right, std::min(box.right + margin, image.width), params);
    extend_region(row, left, right);
  }
  return rows;
}

}  // namespace ocrfast::detect
