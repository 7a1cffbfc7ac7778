#include "detect/edge_grouping.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <iterator>

#include "core/cancellation.h"
#include "core/statistics.h"

namespace ocrfast::detect {
namespace {

constexpr int kNoGroup = -1;

/// A group that is still growing to the right.
struct OpenGroup {
  float top, bottom;  ///< Running means over its latest components.
  int left, right, component_count, stroke_count, area;

  bool has_only_rules() const { return area == 0; }
};

/// Stores the latest group to cross each row, separately for each power of two in height.
class OpenGroupIndex {
 public:
  explicit OpenGroupIndex(int height) {
    for (int octave = 0; octave < kOctaveCount; ++octave) {
      cells_[octave].assign((height >> octave) + 2, kNoGroup);
    }
  }

  void insert(const OpenGroup& group, int group_index) {
    const int octave = compute_octave(static_cast<int>(group.bottom - group.top));
    cells_[octave][static_cast<int>(group.top + group.bottom) / 2 >> octave] = group_index;
  }

  /// Visits the groups from half to about 16 times the height of `box` that may cross it.
  template <class Visitor>
  void visit_nearby(const Box& box, Visitor visit) const {
    const int box_octave = compute_octave(box.height()), y = (box.top + box.bottom) / 2;
    const int end_octave = std::min(box_octave + 4, kOctaveCount);
    for (int octave = std::max(box_octave - 1, 0); octave < end_octave; ++octave) {
      const std::vector<int>& cells = cells_[octave];
      const int last = std::min((y >> octave) + 2, static_cast<int>(cells.size()) - 1);
      for (int cell = std::max((y >> octave) - 2, 0); cell <= last; ++cell) {
        if (cells[cell] != kNoGroup) visit(cells[cell]);
      }
    }
  }

 private:
  static constexpr int kOctaveCount = 20;

  /// A cell has a quarter to a half of the height of its groups.
  static int compute_octave(int height) {
    return std::clamp(static_cast<int>(std::bit_width(static_cast<unsigned>(height))) - 2, 0,
                      kOctaveCount - 1);
  }

  std::vector<int> cells_[kOctaveCount];
};

/// If `box` holds touching characters of two lines, extends both lines over it and returns true.
bool extend_bridged_groups(const Box& box, const OpenGroupIndex& index,
                           std::vector<OpenGroup>& groups, const GroupingParams& params) {
  const int center_y = (box.top + box.bottom) / 2;
  OpenGroup* bridged[2] = {};
  for (int half : {0, 1}) {
    const Box part{box.left, half ? center_y : box.top, box.right, half ? box.bottom : center_y};
    index.visit_nearby(part, [&](int group_index) {
      OpenGroup& group = groups[group_index];
      const float height = group.bottom - group.top, center = (group.top + group.bottom) / 2;
      if (group.stroke_count >= params.min_bridged_stroke_count && part.top < center &&
          center < part.bottom && box.left - group.right < params.max_bridge_gap * height &&
          box.height() > params.min_bridge_height * height &&
          box.height() < params.max_bridge_height * height) {
        bridged[half] = &group;
      }
    });
    if (!bridged[half]) return false;
  }
  for (OpenGroup* group : bridged) group->right = std::max(group->right, box.right);
  return true;
}

/// Estimates how many strokes have merged into a component, from its aspect ratio.
int estimate_stroke_count(const Box& box) { return 1 + 3 * box.width() / (2 * box.height() + 4); }

struct Assignment {
  std::vector<OpenGroup> groups;
  /// For each component, the group whose shape it contributes to, or kNoGroup.
  std::vector<int> group_indices;
};

/// Sweeps the components from left to right.
Assignment assign_components(std::span<const EdgeComponent> components, int image_height,
                             const GroupingParams& params) {
  Assignment assignment{{}, std::vector<int>(components.size(), kNoGroup)};
  std::vector<OpenGroup>& groups = assignment.groups;
  OpenGroupIndex index(image_height);
  for (size_t i = 0; i < components.size(); ++i) {
    throw_if_cancelled(i, 256);
    const EdgeComponent& component = components[i];
    const Box& box = component.box;
    const auto top = static_cast<float>(box.top), bottom = static_cast<float>(box.bottom);
    if (box.height() >= params.min_bridge_height_pixels && !component.is_rule &&
        extend_bridged_groups(box, index, groups, params)) {
      continue;
    }
    int best_index = kNoGroup, enclosing_index = kNoGroup;
    float best_score = 0;
    index.visit_nearby(box, [&](int group_index) {
      const OpenGroup& group = groups[group_index];
      const float height = group.bottom - group.top;
      const auto gap = static_cast<float>(box.left - group.right);
      const float gap_unit = std::min(
          height, params.gap_component_weight * (bottom - top) + params.gap_group_weight * height);
      if (gap > params.max_gap * gap_unit) return;
      const float intersection = std::min(bottom, group.bottom) - std::max(top, group.top);
      const float overlap =
          intersection / (std::max(bottom, group.bottom) - std::min(top, group.top));
      const bool is_established = group.stroke_count >= params.min_established_stroke_count;
      const float score = overlap + (is_established ? params.established_bonus : 0);
      const float min_overlap = component.is_rule || group.has_only_rules()
                                    ? params.min_rule_overlap
                                : is_established ? params.min_established_overlap
                                                 : params.min_overlap;
      if (overlap > min_overlap && score > best_score) best_score = score, best_index = group_index;
      if (is_established && gap < params.max_punctuation_gap * height &&
          bottom - top < std::min(params.max_punctuation_height * height,
                                  params.max_punctuation_height_pixels) &&
          top > group.top - params.max_punctuation_overhang * height &&
          bottom < group.bottom + params.max_punctuation_overhang * height) {
        enclosing_index = group_index;
      }
    });
    if (best_index == kNoGroup && enclosing_index != kNoGroup) {
      groups[enclosing_index].right = std::max(groups[enclosing_index].right, box.right);
      continue;
    }
    if (best_index == kNoGroup) {
      best_index = static_cast<int>(groups.size());
      groups.push_back({top, bottom, box.left, box.right, 0, 0, 0});
    }
    assignment.group_indices[i] = best_index;
    OpenGroup& group = groups[best_index];
    const float weight =
        std::max(1 / static_cast<float>(++group.component_count), params.min_update_weight);
    group.top += weight * (top - group.top);
    group.bottom += weight * (bottom - group.bottom);
    group.right = std::max(group.right, box.right);
    if (!component.is_rule) {
      group.stroke_count += estimate_stroke_count(box);
      group.area += component.area;
    }
    index.insert(group, best_index);
  }
  return assignment;
}

}  // namespace

Grouping group_components(std::span<const EdgeComponent> components, int height,
                          const GroupingParams& params) {
  const Assignment assignment = assign_components(components, height, params);
  const std::vector<OpenGroup>& open_groups = assignment.groups;

  // Counting sort of the boxes by group. Afterwards, offsets[i] is the end of group i.
  std::vector<size_t> offsets(open_groups.size() + 1);
  for (size_t i = 0; i < open_groups.size(); ++i) {
    offsets[i + 1] = offsets[i] + open_groups[i].component_count;
  }
  std::vector<Box> boxes(offsets.back());
  for (size_t i = 0; i < components.size(); ++i) {
    const int group_index = assignment.group_indices[i];
    if (group_index != kNoGroup) boxes[offsets[group_index]++] = components[i].box;
  }
  const auto get_boxes = [&](size_t i) {
    const int count = open_groups[i].component_count;
    return std::span<const Box>(boxes).subspan(offsets[i] - count, count);
  };

  Grouping grouping;
  std::vector<WeightedValue> slopes;
  for (size_t i = 0; i < open_groups.size(); ++i) {
    throw_if_cancelled(i, 64);
    const OpenGroup& open = open_groups[i];
    ComponentGroup group{open.left, open.right,        open.top, open.bottom,
                         0,         open.stroke_count, open.area};
    const float aspect_ratio = static_cast<float>(group.width()) / group.height();
    if (open.component_count >= params.min_fitted_component_count &&
        aspect_ratio > params.min_fitted_width &&
        group.height() >= params.min_fitted_height_pixels) {
      group.slope = fit_line_slope(get_boxes(i), group.height(), params.skew);
      slopes.push_back({group.slope, aspect_ratio * aspect_ratio});
    }
    grouping.groups.push_back(group);
  }
  grouping.slope =
      refine_page_slope(boxes, compute_weighted_quantile(slopes, 0.5f), height, params.skew);

  std::vector<float> tops, negated_bottoms;
  for (size_t i = 0; i < open_groups.size(); ++i) {
    throw_if_cancelled(i, 64);
    ComponentGroup& group = grouping.groups[i];
    if (open_groups[i].component_count < params.min_own_slope_component_count ||
        static_cast<float>(group.width()) < params.min_own_slope_width * group.height()) {
      group.slope = grouping.slope;
    }
    tops.clear(), negated_bottoms.clear();
    for (const Box& box : get_boxes(i)) {
      const float y_offset = group.slope * (get_center_x(box) - group.center_x());
      tops.push_back(static_cast<float>(box.top) - y_offset);
      negated_bottoms.push_back(y_offset - static_cast<float>(box.bottom));
    }
    group.top = compute_quantile(tops, params.top_quantile);
    group.bottom = -compute_quantile(negated_bottoms, params.bottom_quantile);
  }

  // Each of several parallel rules separates two cells, so it becomes a group of its own.
  const auto make_rule_group = [&](const Box& box) -> ComponentGroup {
    const auto top = static_cast<float>(box.top), bottom = static_cast<float>(box.bottom);
    return {box.left, box.right, top, bottom, grouping.slope, 0, 0};
  };
  for (size_t i = 0; i < open_groups.size(); ++i) {
    if (!open_groups[i].has_only_rules()) continue;
    grouping.groups[i] = make_rule_group(get_boxes(i).front());
    std::ranges::transform(get_boxes(i).subspan(1), std::back_inserter(grouping.groups),
                           make_rule_group);
  }
  return grouping;
}

}  // namespace ocrfast::detect
