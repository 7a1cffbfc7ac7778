#include "pipeline/long_regions.h"

#include <algorithm>
#include <utility>

#include "image/line_image.h"
#include "recognize/line_metrics.h"

namespace ocrfast::pipeline {
namespace {

struct TextRows {
  float center_offset, height;  ///< In pixels. The offset is from the region's center line.
};

TextRows measure_text_rows(const image::Image& image, const TextRegion& region) {
  if (region.text_height) return {0, *region.text_height};
  image::LineImage line;
  image::crop_line(image, region, line);
  const auto region_height = static_cast<float>(region.box.height());
  const auto metrics = recognize::measure_line(line);
  if (!metrics) return {0, region_height};
  return {(metrics->top + metrics->baseline - region_height) / 2, metrics->height()};
}

/// Returns the center of the widest run of uniform columns from `left` to `right`, or `right`.
int find_widest_gap(const image::Image& image, const TextRegion& region, const TextRows& rows,
                    int left, int right, const LongRegionParams& params) {
  int best_x = right, best_width = 0;
  for (int x = left, run_width = 0; x < right; ++x) {
    const auto top =
        static_cast<int>(compute_center_y(region, x) + rows.center_offset - rows.height / 2);
    int min_value = 255, max_value = 0;
    for (int y = top - 1; y <= top + static_cast<int>(rows.height); ++y) {
      const int gray_value = image.get_gray_value(x, y);
      min_value = std::min(min_value, gray_value), max_value = std::max(max_value, gray_value);
    }
    run_width = max_value - min_value > params.max_gap_contrast ? 0 : run_width + 1;
    if (run_width > best_width) best_width = run_width, best_x = x - run_width / 2;
  }
  return best_x;
}

}  // namespace

void split_long_regions(const image::Image& image, const LongRegionParams& params,
                        std::vector<TextRegion>& regions) {
  const auto is_wide = [&](const TextRegion& region) {
    return region.box.width() > params.max_width_pixels;
  };
  if (std::ranges::none_of(regions, is_wide)) return;
  std::vector<TextRegion> parts;
  for (TextRegion region : regions) {
    const TextRows rows = is_wide(region) ? measure_text_rows(image, region) : TextRows{};
    const int max_width =
        std::max(params.max_width_pixels, static_cast<int>(params.max_width * rows.height));
    while (region.box.width() > max_width) {
      const int left = region.box.left;
      const int x = find_widest_gap(image, region, rows, left + max_width / 2,
                                    left + max_width * 3 / 4, params);
      parts.push_back(region);
      parts.back().box.right = x;
      region.box = translate_box(region.box, 0, compute_rounded_y_offset(region, x - left));
      region.box.left = x;
    }
    parts.push_back(region);
  }
  regions = std::move(parts);
}

}  // namespace ocrfast::pipeline
