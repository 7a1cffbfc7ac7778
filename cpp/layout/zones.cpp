#include "layout/zones.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <limits>
#include <utility>

namespace ocrfast::layout {
namespace {

void deskew_column(std::span<LayoutBox> boxes, const BoxIndices& indices, float min_slope) {
  std::vector<WeightedValue> slopes;
  for (int i : indices) slopes.push_back({boxes[i].slope, boxes[i].width()});
  const float slope = compute_weighted_quantile(slopes, 0.5f);
  if (std::abs(slope) < min_slope) return;
  const float center_x = compute_extent(boxes, indices, get_x_range).center();
  const float center_y = compute_extent(boxes, indices, get_y_range).center();
  for (int i : indices) {
    LayoutBox& box = boxes[i];
    const float x_offset = slope * (box.center_y() - center_y);
    const float y_offset = -slope * (box.center_x() - center_x);
    box.left += x_offset, box.right += x_offset, box.top += y_offset, box.baseline += y_offset;
    box.slope -= slope;
  }
}

/// Makes the left edges of the lines vertical. A narrow gutter is closed by a much smaller skew
/// than the slope of the lines can show, and the margins of a bound page are not perpendicular to
/// them.
void straighten_margins(std::span<LayoutBox> boxes, const BoxIndices& indices,
                        const ZoneParams& params) {
  if (std::ssize(indices) < params.min_shear_box_count) return;
  constexpr int kMaxBinCount = 4096, kMaxStepCount = 16;
  const Interval x_range = compute_extent(boxes, indices, get_x_range);
  const Interval y_range = compute_extent(boxes, indices, get_y_range);
  const float margin = params.max_shear * y_range.length();
  const float bin_width = std::max(params.shear_step * compute_text_height(boxes, indices),
                                   (x_range.length() + 2 * margin) / kMaxBinCount);
  std::vector<int> counts(static_cast<size_t>((x_range.length() + 2 * margin) / bin_width) + 3);
  const auto get_offset = [&](int i, float shear) {
    return shear * (boxes[i].center_y() - y_range.center());
  };
  // Returns the number of pairs of edges in the same or in adjacent bins.
  const auto count_aligned_pairs = [&](float shear) {
    std::ranges::fill(counts, 0);
    float pair_count = 0;
    for (int i : indices) {
      const float x = boxes[i].left + get_offset(i, shear) - x_range.start + margin;
      const size_t bin = 1 + static_cast<size_t>(std::max(x, 0.0f) / bin_width);
      pair_count += static_cast<float>(counts[bin - 1] + counts[bin + 1] + 2 * counts[bin]);
      ++counts[bin];
    }
    return pair_count;
  };
  const int step_count = std::min(static_cast<int>(margin / bin_width), kMaxStepCount);
  float best_shear = 0, best_count = params.min_shear_gain * count_aligned_pairs(0);
  for (int step = -step_count; step <= step_count; ++step) {
    if (step == 0) continue;
    const float shear =
        params.max_shear * static_cast<float>(step) / static_cast<float>(step_count);
    if (const float count = count_aligned_pairs(shear); count > best_count)
      best_count = count, best_shear = shear;
  }
  for (int i : indices) {
    const float offset = get_offset(i, best_shear);
    boxes[i].left += offset, boxes[i].right += offset;
  }
}

void append_zones(std::span<LayoutBox> boxes, BoxIndices indices, const LayoutRules& rules,
                  const ZoneParams& params, int depth, std::vector<BoxIndices>& zones) {
  if (indices.empty()) return;
  std::vector<Section> sections;
  if (depth < params.max_depth && indices.size() > 3) {
    straighten_margins(boxes, indices, params);
    sections = split_sections(boxes, indices, rules, params.sections);
  }
  if (sections.empty() || (sections.size() == 1 && sections[0].columns.size() == 1)) {
    zones.push_back(std::move(indices));
    return;
  }
  for (Section& section : sections) {
    for (BoxIndices& column : section.columns) {
      if (section.columns.size() > 1) deskew_column(boxes, column, params.min_column_slope);
      append_zones(boxes, std::move(column), rules, params, depth + 1, zones);
    }
    if (!section.insets.empty()) zones.push_back(std::move(section.insets));
  }
}

/// Moves the overprinted boxes, which would close the gutters beneath them, out of `indices`.
BoxIndices extract_overprints(std::span<const LayoutBox> boxes, BoxIndices& indices,
                              const ZoneParams& params) {
  if (indices.empty()) return {};
  const float min_height = params.min_overprint_height * compute_text_height(boxes, indices);
  int remaining_count = 32;  // Keeps the time linear.
  BoxIndices overprints, others;
  for (int index : indices) {
    const LayoutBox& box = boxes[index];
    const auto is_beneath = [&](int i) {
      return i != index && get_x_range(box).compute_overlap(get_x_range(boxes[i])) > 0 &&
             get_y_range(box).contains(boxes[i].center_y());
    };
    const bool is_overprint =
        box.height() > min_height && --remaining_count >= 0 &&
        std::ranges::count_if(indices, is_beneath) >= params.min_overprinted_box_count;
    (is_overprint ? overprints : others).push_back(index);
  }
  indices = std::move(others);
  return overprints;
}

/// Returns the index at which the zones of `panel` belong: after the text above it. The zone of
/// that text is split below the panel, unless it flows on without a gap of `min_gap` text heights.
ptrdiff_t make_room_for_panel(std::span<const LayoutBox> boxes, const Panel& panel, float min_gap,
                              std::vector<BoxIndices>& zones) {
  ptrdiff_t index = -1;
  float min_distance = std::numeric_limits<float>::infinity();
  for (ptrdiff_t zone = 0; zone < std::ssize(zones); ++zone) {
    for (int i : zones[zone]) {
      const float x_gap = std::max(-panel.x_range.compute_overlap(get_x_range(boxes[i])), 0.0f);
      const float y_distance = panel.y_range.start - boxes[i].center_y();
      const bool precedes = y_distance > 0 || boxes[i].right < panel.x_range.start;
      // Text directly above is preferred to any text beside the panel.
      const float distance = std::abs(y_distance) + x_gap + (x_gap > 0) * panel.y_range.length();
      if (precedes && distance < min_distance) min_distance = distance, index = zone;
    }
  }
  if (index < 0) return 0;
  const std::vector<Band> bands = split_bands(boxes, zones[index]);
  BoxIndices above, below;
  for (const Band& band : bands) {
    const bool is_below = band.y_range.start > panel.y_range.end;
    if (is_below && below.empty() && &band != bands.data()) {
      const Interval& previous = (&band - 1)->y_range;
      if (previous.end > panel.y_range.start &&
          band.y_range.start - previous.end < min_gap * band.y_range.length()) {
        return index + 1;
      }
    }
    append_indices(is_below ? below : above, band.indices);
  }
  if (!above.empty() && !below.empty()) {
    zones[index] = std::move(above);
    zones.insert(zones.begin() + index + 1, std::move(below));
  }
  return index + 1;
}

}  // namespace

std::vector<BoxIndices> split_zones(std::span<LayoutBox> boxes, BoxIndices indices,
                                    const LayoutRules& rules, const ZoneParams& params) {
  BoxIndices overprints = extract_overprints(boxes, indices, params);
  std::vector<Panel> panels = extract_panels(boxes, indices, rules, params.panels);
  std::vector<BoxIndices> zones;
  append_zones(boxes, std::move(indices), rules, params, 0, zones);
  std::ranges::stable_sort(panels, {}, [](const Panel& panel) { return panel.y_range.start; });
  // Panels that start at about the same height are read together, from the left.
  for (auto first = panels.begin(), end = first; first != panels.end(); first = end) {
    end = std::find_if(first, panels.end(), [&](const Panel& panel) {
      return panel.y_range.start > first->y_range.start + first->y_range.length() / 8;
    });
    std::ranges::stable_sort(first, end, {},
                             [](const Panel& panel) { return panel.x_range.start; });
    const ptrdiff_t index =
        make_room_for_panel(boxes, *first, params.sections.min_header_gap, zones);
    std::vector<BoxIndices> panel_zones;
    for (Panel& panel : std::span(first, end))
      append_zones(boxes, std::move(panel.indices), rules, params, 0, panel_zones);
    zones.insert(zones.begin() + index, panel_zones.begin(), panel_zones.end());
  }
  if (!overprints.empty()) zones.push_back(std::move(overprints));
  return zones;
}

}  // namespace ocrfast::layout
