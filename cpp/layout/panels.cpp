#include "layout/panels.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>
#include <utility>

#include "layout/channels.h"
#include "layout/line_grouping.h"

namespace ocrfast::layout {
namespace {

/// The rules that meet one edge of a frame.
struct Junctions {
  int hidden_count = 0;    ///< They come from the outside and end at the edge.
  int crossing_count = 0;  ///< They continue on both sides.
};

/// `is_end` is true for the right or bottom edge.
Junctions count_junctions(std::span<const LayoutRule> rules, Interval edge, float position,
                          bool is_end, float tolerance) {
  Junctions junctions;
  for (const LayoutRule& rule :
       select_rules(rules, {edge.start + tolerance, edge.end - tolerance})) {
    const float before = position - rule.extent.start, after = rule.extent.end - position;
    const float inside = is_end ? before : after, outside = is_end ? after : before;
    junctions.hidden_count += outside > tolerance && std::abs(inside) <= tolerance;
    junctions.crossing_count += outside > tolerance && inside > tolerance;
  }
  return junctions;
}

bool is_overlay(const LayoutRules& rules, const Panel& frame, float tolerance,
                const PanelParams& params) {
  const Interval &x = frame.x_range, &y = frame.y_range;
  const std::array edges{count_junctions(rules.horizontal, y, x.start, false, tolerance),
                         count_junctions(rules.horizontal, y, x.end, true, tolerance),
                         count_junctions(rules.vertical, x, y.end, true, tolerance)};
  int hidden_count = 0, crossing_count = 0, hiding_edge_count = 0;
  for (const Junctions& edge : edges) {
    hidden_count += edge.hidden_count, crossing_count += edge.crossing_count;
    hiding_edge_count += edge.hidden_count > 0;
  }
  return hiding_edge_count >= 2 && hidden_count >= params.min_hidden_rule_count &&
         hidden_count > 3 * crossing_count;
}

/// Returns the frames whose two sides end at one horizontal rule. The top edge is not required,
/// because that of a menu merges with the menu bar.
std::vector<Panel> find_frames(const LayoutRules& rules, float text_height,
                               const PanelParams& params) {
  const float tolerance = params.corner_tolerance * text_height;
  std::vector<Panel> frames;
  std::vector<const LayoutRule*> sides;
  for (const LayoutRule& bottom : rules.horizontal) {
    sides.clear();
    for (const LayoutRule& side : select_rules(
             rules.vertical, {bottom.extent.start - tolerance, bottom.extent.end + tolerance})) {
      if (std::abs(side.extent.end - bottom.get_position(side.position)) < tolerance &&
          side.extent.length() > params.min_height * text_height) {
        sides.push_back(&side);
      }
    }
    if (sides.size() < 2) continue;
    const LayoutRule &left = *sides.front(), &right = *sides.back();
    Panel frame{{left.position, right.position},
                {std::max(left.extent.start, right.extent.start), bottom.position},
                false};
    if (frame.x_range.length() < params.min_width * text_height) continue;
    frame.is_overlay = is_overlay(rules, frame, tolerance, params);
    // The bottom edge of an overlay may have merged with a rule behind it, and lost its corners.
    if (frame.is_overlay || (left.position < bottom.extent.start + tolerance &&
                             right.position > bottom.extent.end - tolerance)) {
      frames.push_back(frame);
    }
    if (std::ssize(frames) == params.max_frame_count) break;
  }
  return frames;
}

/// Whether the frame is one column of a form: a rule separates each two of its single entries.
bool is_stack_of_fields(std::span<const LayoutBox> boxes, const Panel& frame,
                        const std::vector<Band>& bands, const LayoutRules& rules) {
  size_t ruled_count = 0, entry_count = 0;
  for (size_t i = 0; i < bands.size(); ++i) {
    entry_count += project_boxes(boxes, bands[i].indices, 2 * bands[i].y_range.length()).size();
    ruled_count +=
        i > 0 &&
        std::ranges::any_of(
            select_rules(rules.horizontal, {bands[i - 1].y_range.end, bands[i].y_range.start}),
            [&](const LayoutRule& rule) { return rule.extent.contains(frame.x_range.center()); });
  }
  return ruled_count + 1 == bands.size() && entry_count == bands.size();
}

}  // namespace

std::vector<Panel> extract_panels(std::span<const LayoutBox> boxes, BoxIndices& indices,
                                  const LayoutRules& rules, const PanelParams& params) {
  if (indices.empty() || rules.vertical.empty()) return {};
  std::vector<Panel> frames = find_frames(rules, compute_text_height(boxes, indices), params);
  std::ranges::stable_sort(frames, {}, [](const Panel& frame) {
    return frame.x_range.length() * frame.y_range.length();
  });
  const BoxIndices all_indices = indices;
  std::vector<Panel> panels;
  for (Panel& frame : frames) {
    const auto is_in_rows = [&](int i) { return frame.y_range.contains(boxes[i].center_y()); };
    const auto is_in_columns = [&](int i) { return frame.x_range.contains(boxes[i].center_x()); };
    const auto beside_count = std::ranges::count_if(
        all_indices, [&](int i) { return is_in_rows(i) && !is_in_columns(i); });
    if (beside_count < params.min_line_count) continue;
    BoxIndices outside;
    for (int i : indices)
      (is_in_rows(i) && is_in_columns(i) ? frame.indices : outside).push_back(i);
    const std::vector<Band> bands = split_bands(boxes, frame.indices);
    if (std::ssize(bands) < params.min_line_count ||
        (!frame.is_overlay && is_stack_of_fields(boxes, frame, bands, rules))) {
      continue;
    }
    indices = std::move(outside);
    panels.push_back(std::move(frame));
  }
  return panels;
}

}  // namespace ocrfast::layout
