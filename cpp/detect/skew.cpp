#include "detect/skew.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>
#include <utility>
#include <vector>

#include "core/cancellation.h"

namespace ocrfast::detect {

float fit_line_slope(std::span<const Box> boxes, float text_height, const SkewParams& params) {
  const double origin = boxes.front().left;
  double slope = 0, intercept = 0;
  for (double tolerance :
       {std::numeric_limits<double>::infinity(), params.coarse_tolerance * text_height + 1,
        params.fine_tolerance * text_height + 1}) {
    double count = 0, x_sum = 0, y_sum = 0, xx_sum = 0, xy_sum = 0;
    for (const Box& box : boxes) {
      const double x = get_center_x(box) - origin, y = box.bottom;
      if (std::abs(y - intercept - slope * x) > tolerance) continue;
      ++count, x_sum += x, y_sum += y, xx_sum += x * x, xy_sum += x * y;
    }
    const double determinant = count * xx_sum - x_sum * x_sum;
    if (count < params.min_fit_component_count || determinant < 1) break;
    slope = (count * xy_sum - x_sum * y_sum) / determinant;
    intercept = (y_sum - slope * x_sum) / count;
  }
  return std::clamp(static_cast<float>(slope), -params.max_line_slope, params.max_line_slope);
}

float refine_page_slope(std::span<const Box> boxes, float initial_slope, int height,
                        const SkewParams& params) {
  // The row histogram is padded for slopes up to this magnitude.
  constexpr float kMaxSlope = 0.4f;
  std::vector<std::pair<float, float>> points;
  const size_t stride = 1 + boxes.size() / params.max_sample_count;
  for (size_t i = 0; i < boxes.size(); i += stride) {
    if (boxes[i].height() >= params.min_sample_height) {
      points.emplace_back(get_center_x(boxes[i]), boxes[i].bottom);
    }
  }
  if (std::ssize(points) < std::max(params.min_sample_count, 1)) return 0;
  const auto extremes = std::ranges::minmax(points);
  const float left = extremes.min.first, width = extremes.max.first - left + 1;
  std::vector<int> row_counts(height + static_cast<size_t>(2 * kMaxSlope * width) + 8);
  const auto score_alignment = [&](float slope) {
    std::ranges::fill(row_counts, 0);
    for (const auto& [x, y] : points) {
      ++row_counts[static_cast<size_t>(y - slope * (x - left) + kMaxSlope * width + 1)];
    }
    double sum = 0;
    for (size_t y = 1; y < row_counts.size(); ++y) {
      sum += (row_counts[y - 1] + row_counts[y]) * (row_counts[y - 1] + row_counts[y]);
    }
    return sum;
  };
  float best_slope = 0;
  double best_score = params.min_gain * score_alignment(0);
  const float step =
      std::clamp(params.step_rise / width, params.min_slope_step, params.max_slope_step);
  // The order 0, -1, 1, -2, 2 ... resolves ties toward the initial slope.
  for (int i = 0; i <= 2 * params.step_count; ++i) {
    throw_if_cancelled(i, 4);
    const float slope = initial_slope + static_cast<float>(i % 2 ? -(i + 1) / 2 : i / 2) * step;
    if (std::abs(slope) > kMaxSlope) continue;
    const double score = score_alignment(slope);
    if (score > best_score) best_score = score, best_slope = slope;
  }
  return best_slope;
}

}  // namespace ocrfast::detect
