#include "recognize/column_cells.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <vector>

namespace ocrfast::recognize {
namespace {

/// Gives each pixel's coverage by the text, from 0 to 1.
struct Coverage {
  const image::Plane& pixels;
  int background, foreground;

  float operator()(int x, int y) const {
    const int contrast = foreground != background ? foreground - background : 1;
    return std::clamp(static_cast<float>(pixels.row(y)[x] - background) / contrast, 0.0f, 1.0f);
  }
};

/// Returns the ascending x of the cell boundaries, from 0 to the last index of `cut_costs`.
std::vector<int> find_cell_boundaries(std::span<const float> cut_costs, float text_height,
                                      const ColumnCellParams& params) {
  const int end = static_cast<int>(cut_costs.size()) - 1;
  std::vector<int> previous(end + 1), best_previous;
  std::vector<float> costs(end + 1);
  float best_cost = std::numeric_limits<float>::infinity();
  for (int i = 0; i < params.pitch_count; ++i) {
    const float pitch = text_height * std::lerp(params.min_pitch, params.max_pitch,
                                                static_cast<float>(i) / (params.pitch_count - 1));
    const int max_width = static_cast<int>(1.3f * pitch) + 1;
    for (int x = 1; x <= end; ++x) {
      costs[x] = std::numeric_limits<float>::infinity();
      for (int begin = std::max(x - max_width, 0); begin < x; ++begin) {
        float deviation = static_cast<float>(x - begin) / pitch - 1;
        // The first and last cells are cut off at their foreground.
        if (begin == 0 || x == end) deviation = std::max(deviation, 0.0f);
        const float cost = costs[begin] + cut_costs[x] +
                           std::min(params.pitch_deviation_weight * deviation * deviation,
                                    params.irregular_cell_cost);
        if (cost < costs[x]) costs[x] = cost, previous[x] = begin;
      }
    }
    if (costs[end] < best_cost) best_cost = costs[end], best_previous = previous;
  }
  std::vector<int> boundaries{end};
  while (boundaries.back() > 0) boundaries.push_back(best_previous[boundaries.back()]);
  std::ranges::reverse(boundaries);
  return boundaries;
}

Box find_foreground_box(const Coverage& coverage, const Box& cell) {
  constexpr float kMinCoverage = 0.25f;
  Box box;
  for (int y = cell.top; y < cell.bottom; ++y) {
    for (int x = cell.left; x < cell.right; ++x) {
      if (coverage(x, y) > kMinCoverage) box.include({x, y, x + 1, y + 1});
    }
  }
  return box;
}

/// Returns whether a glyph is a long vowel mark, a dash or a corner bracket, which already look as
/// they do in a row. `center_y` is the row's, in units of half a pixel.
bool follows_line_direction(const Box& glyph, int center_y, float text_height) {
  constexpr int kMinBarAspectRatio = 3;
  constexpr float kMaxBracketWidth = 0.45f, kMinBracketOffset = 0.1f;
  const float offset = static_cast<float>(std::abs(glyph.top + glyph.bottom - center_y)) / 2;
  return glyph.width() >= kMinBarAspectRatio * glyph.height() ||
         (glyph.width() < kMaxBracketWidth * text_height &&
          offset > kMinBracketOffset * text_height);
}

/// Replaces `cell` with its content rotated clockwise, so that `from` moves to `to`. Both points
/// are in units of half a pixel.
void rotate_cell(const Box& cell, int from_x, int from_y, int to_x, int to_y, uint8_t background,
                 image::Plane& pixels) {
  std::vector<uint8_t> rotated;
  for (int y = cell.top; y < cell.bottom; ++y) {
    for (int x = cell.left; x < cell.right; ++x) {
      const int source_x = y + ((from_x - to_y) >> 1), source_y = ((from_y + to_x) >> 1) - x - 1;
      const bool is_inside = cell.overlaps({source_x, source_y, source_x + 1, source_y + 1});
      rotated.push_back(is_inside ? pixels.row(source_y)[source_x] : background);
    }
  }
  for (int y = cell.top; y < cell.bottom; ++y) {
    std::copy_n(&rotated[static_cast<size_t>(y - cell.top) * cell.width()], cell.width(),
                pixels.row(y) + cell.left);
  }
}

}  // namespace

void rotate_column_cells(const LineHypothesis& hypothesis,
                         std::span<const model::ScriptClassifier::Probabilities> frames,
                         const ColumnCellParams& params, image::LineImage& line) {
  const LineMetrics& metrics = hypothesis.metrics;
  const NormalizedLine& normalized = hypothesis.line;
  const Coverage coverage{line.pixels, normalized.background, normalized.foreground};
  const float height = metrics.height(), margin = params.rotation_margin * height + 1;
  const int top = std::clamp(static_cast<int>(metrics.top), 0, line.pixels.height());
  const int bottom = std::clamp(static_cast<int>(metrics.baseline), top, line.pixels.height());
  const int left = std::max(metrics.left - 1, 0);
  const int right = std::min(metrics.right + 1, line.pixels.width());
  std::vector<float> cut_costs(right - left + 1);
  for (int y = top; y < bottom; ++y) {
    for (int x = left + 1; x < right; ++x) {
      const float before = coverage(x - 1, y), after = coverage(x, y);
      cut_costs[x - left] += (3 * std::min(before, after) + (before + after) / 2) / height;
    }
  }
  const std::vector<int> boundaries = find_cell_boundaries(cut_costs, height, params);

  const auto find_frame = [&](int x) {
    const float column = (static_cast<float>(x) - normalized.origin) / normalized.pixels_per_column;
    return std::clamp(static_cast<int>(column / nn::kFrameWidth), 0, hypothesis.frame_count() - 1);
  };
  const auto background = static_cast<uint8_t>(normalized.background);
  for (size_t i = 1; i < boundaries.size(); ++i) {
    const Box cell{left + boundaries[i - 1], std::max(top - static_cast<int>(margin), 0),
                   left + boundaries[i],
                   std::min(bottom + static_cast<int>(margin), line.pixels.height())};
    const Box glyph = find_foreground_box(coverage, {cell.left, top, cell.right, bottom});
    if (glyph.empty()) continue;
    const int center_x = glyph.left + glyph.right, center_y = top + bottom;
    const float max_size = params.max_punctuation_size * height + 1;
    if (std::max(glyph.width(), glyph.height()) < max_size && 2 * glyph.bottom <= center_y) {
      rotate_cell(cell, center_x, glyph.top + glyph.bottom, center_x, 2 * bottom - glyph.width(),
                  background, line.pixels);
      continue;
    }
    if (follows_line_direction(glyph, center_y, height)) continue;
    float probability = 0;
    const int first_frame = find_frame(glyph.left), last_frame = find_frame(glyph.right - 1);
    for (int frame = first_frame; frame <= last_frame; ++frame) {
      probability += frames[frame][model::ScriptClassifier::kRotatedCjk] +
                     frames[frame][model::ScriptClassifier::kCjk];
    }
    if (probability >= params.min_rotated_probability * (last_frame - first_frame + 1)) {
      rotate_cell(cell, center_x, center_y, cell.left + cell.right, center_y, background,
                  line.pixels);
    }
  }
}

}  // namespace ocrfast::recognize
