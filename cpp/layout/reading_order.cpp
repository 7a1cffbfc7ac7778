#include "layout/reading_order.h"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>

#include "core/statistics.h"

namespace ocrfast::layout {
namespace {

/// Returns the lines of a zone. The boxes of one segment stay together, and are compared with
/// others as a whole, which is more reliable on a curved page.
std::vector<BoxIndices> group_zone_lines(std::span<const LayoutBox> boxes, BoxIndices zone,
                                         const LineGroupingParams& params) {
  std::ranges::sort(zone);
  std::vector<LayoutBox> runs;
  std::vector<size_t> run_starts;
  for (size_t i = 0; i < zone.size(); ++i) {
    const LayoutBox& box = boxes[zone[i]];
    if (i == 0 || box.segment_index < 0 || zone[i] != zone[i - 1] + 1 ||
        box.segment_index != runs.back().segment_index) {
      runs.push_back(box), run_starts.push_back(i);
      continue;
    }
    LayoutBox& run = runs.back();
    const float y_offset = run.slope * (box.right - run.right) / 2;
    run.right = box.right, run.top += y_offset, run.baseline += y_offset;
  }
  run_starts.push_back(zone.size());
  BoxIndices run_indices(runs.size());
  std::iota(run_indices.begin(), run_indices.end(), 0);
  std::vector<BoxIndices> lines = group_lines(runs, std::move(run_indices), params);
  for (BoxIndices& line : lines) {
    for (int run : std::exchange(line, {}))
      line.insert(line.end(), zone.begin() + run_starts[run], zone.begin() + run_starts[run + 1]);
  }
  return lines;
}

/// A block starts at the first line, and wherever the spacing increases.
void append_lines(std::span<const LayoutBox> boxes, std::vector<BoxIndices> lines,
                  const LayoutParams& params, std::vector<LayoutLine>& output) {
  std::vector<float> spacings;
  for (size_t i = 1; i < lines.size(); ++i) {
    spacings.push_back(compute_median(boxes, lines[i], &LayoutBox::baseline) -
                       compute_median(boxes, lines[i - 1], &LayoutBox::baseline));
  }
  std::vector<float> scratch = spacings;
  const float normal_spacing =
      spacings.empty() ? 0 : compute_quantile(scratch, params.line_spacing_quantile);
  for (size_t i = 0; i < lines.size(); ++i) {
    const float text_height = compute_median(boxes, lines[i], &LayoutBox::height);
    const bool starts_block =
        i == 0 || spacings[i - 1] > std::clamp(params.block_spacing_factor * normal_spacing,
                                               params.min_block_spacing * text_height,
                                               params.max_block_spacing * text_height);
    const int block_index = output.empty() ? 0 : output.back().block_index + starts_block;
    output.push_back({std::move(lines[i]), block_index});
  }
}

}  // namespace

std::vector<LayoutLine> analyze_layout(std::span<const LayoutBox> input_boxes,
                                       const LayoutRules& rules, const LayoutParams& params) {
  std::vector<LayoutBox> boxes(input_boxes.begin(), input_boxes.end());
  BoxIndices indices(boxes.size());
  std::iota(indices.begin(), indices.end(), 0);
  std::vector<LayoutLine> lines;
  for (BoxIndices& zone : split_zones(boxes, std::move(indices), rules, params.zones)) {
    append_lines(boxes, group_zone_lines(boxes, std::move(zone), params.zones.sections.lines),
                 params, lines);
  }
  return lines;
}

}  // namespace ocrfast::layout
