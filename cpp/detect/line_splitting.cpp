#include "detect/line_splitting.h"

#include <algorithm>

#include "image/edge_profile.h"

namespace ocrfast::detect {

std::vector<TextRegion> split_touching_lines(const image::LineImage& line_image,
                                             const LineSplittingParams& params) {
  const TextRegion& region = line_image.region;
  const image::EdgeProfile edges(line_image.pixels);
  const image::RowProfile profile = edges.compute_row_profile();
  const int height = static_cast<int>(profile.size());
  const float min_energy =
      params.min_energy_fraction * image::compute_mean_energy(profile, 0, height);
  const float max_core_height = params.max_core_height_fraction * region.text_height.value();
  std::vector<TextRegion> lines;
  for (int top = 0, bottom; top < height; top = bottom + 1) {
    for (bottom = top; bottom < height && profile[bottom] > min_energy;) ++bottom;
    const int core_height = bottom - top;
    const bool is_clipped = top == 0 || bottom == height;
    if (is_clipped || core_height < params.min_core_height || core_height > max_core_height) {
      continue;
    }
    const auto [left, right] = edges.find_column_range(top, bottom);
    const int margin = static_cast<int>(params.vertical_margin * core_height) + 1;
    const int y_offset = static_cast<int>(line_image.to_image_y(static_cast<float>(left), 0));
    const Box box{region.box.left + std::max(left - params.side_margin, 0), y_offset + top - margin,
                  std::min(region.box.left + right + params.side_margin, region.box.right),
                  y_offset + bottom + margin};
    lines.push_back(
        {box, region.slope, params.text_height_factor * static_cast<float>(core_height)});
  }
  if (lines.size() < 2) lines.clear();
  return lines;
}

}  // namespace ocrfast::detect
