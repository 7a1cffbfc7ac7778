#include "core/segment.h"

#include <cmath>

namespace ocrfast {

int compute_rounded_y_offset(const TextRegion& region, int x_distance) {
  return static_cast<int>(std::lround(region.slope * static_cast<float>(x_distance)));
}

Box compute_bounding_box(const TextRegion& region, int image_height) {
  const Box& box = region.box;
  const int y_offset = compute_right_y_offset(region);
  const int top = std::clamp(box.top + std::min(y_offset, 0), 0, image_height - 1);
  const int bottom = std::clamp(box.bottom + std::max(y_offset, 0), top + 1, image_height);
  return {box.left, top, box.right, bottom};
}

OrientedBox compute_oriented_box(const TextRegion& region) {
  const Box& box = region.box;
  const auto width = static_cast<float>(box.width()), height = static_cast<float>(box.height());
  const float secant = std::hypot(1.0f, region.slope);
  const Point center{static_cast<float>(box.left) + width / 2,
                     compute_center_y(region, box.left) + region.slope * width / 2};
  return {center, width * secant, height / secant, std::atan(region.slope)};
}

TextRegion merge_regions(std::span<const TextRegion> regions) {
  TextRegion merged =
      std::ranges::max(regions, {}, [](const TextRegion& region) { return region.box.width(); });
  for (const TextRegion& region : regions) {
    const int left = std::min(merged.box.left, region.box.left);
    const int merged_offset = compute_rounded_y_offset(merged, merged.box.left - left);
    const int region_offset = compute_rounded_y_offset(merged, region.box.left - left);
    merged.box = {left, std::min(merged.box.top - merged_offset, region.box.top - region_offset),
                  std::max(merged.box.right, region.box.right),
                  std::max(merged.box.bottom - merged_offset, region.box.bottom - region_offset)};
  }
  return merged;
}

}  // namespace ocrfast
