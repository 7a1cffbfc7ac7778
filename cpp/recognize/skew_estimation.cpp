#include "recognize/skew_estimation.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace ocrfast::recognize {

float estimate_slope(const image::LineImage& line, const image::EdgeProfile& edges,
                     const DeskewParams& params) {
  constexpr int kBlockWidth = image::EdgeProfile::kBlockWidth;
  const int width = line.pixels.width(), height = line.pixels.height();
  const int slice_count = std::min(edges.block_count(), params.max_slice_count);
  if (slice_count < params.min_slice_count || width < params.min_aspect_ratio * height) return 0;
  std::vector<image::RowProfile> slices;
  std::vector<float> slice_centers;  // From -0.5 at the left edge to 0.5 at the right edge.
  for (int i = 0; i < slice_count; ++i) {
    const int first_block = i * edges.block_count() / slice_count;
    const int end_block = (i + 1) * edges.block_count() / slice_count;
    slices.push_back(edges.compute_row_profile(first_block, end_block));
    const int left = first_block * kBlockWidth, right = std::min(end_block * kBlockWidth, width);
    slice_centers.push_back(static_cast<float>(left + right - width) / 2 / width);
  }
  // An offset is the y of the line's right end minus that of its left end.
  const float text_height = line.region.text_height.value_or(static_cast<float>(height));
  const int max_offset =
      static_cast<int>(std::min(params.max_y_offset * text_height, params.max_slope * width));
  image::RowProfile sum(height + 2 * max_offset + 2);
  const auto compute_sharpness = [&](int offset) {
    std::ranges::fill(sum, 0.0f);
    for (int i = 0; i < slice_count; ++i) {
      float* shifted =
          &sum[static_cast<int>(static_cast<float>(max_offset) + 1.5f - slice_centers[i] * offset)];
      for (int y = 0; y < height; ++y) shifted[y] += slices[i][y];
    }
    return std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0f);
  };
  float best_sharpness =
      compute_sharpness(0) * (params.min_gain + params.short_line_gain * height / width);
  int best_offset = 0;
  const auto search_offsets = [&](int first, int last, int step) {
    for (int offset = std::max(first, -max_offset); offset <= std::min(last, max_offset);
         offset += step) {
      const float sharpness = compute_sharpness(offset);
      if (sharpness > best_sharpness) best_sharpness = sharpness, best_offset = offset;
    }
  };
  const int coarse_step = std::max(2, height / 10);
  search_offsets(-max_offset / coarse_step * coarse_step, max_offset, coarse_step);
  search_offsets(best_offset - coarse_step + 1, best_offset + coarse_step - 1, 1 + coarse_step / 8);
  return static_cast<float>(best_offset) / width;
}

}  // namespace ocrfast::recognize
