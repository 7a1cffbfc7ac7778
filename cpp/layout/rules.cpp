#include "layout/rules.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace ocrfast::layout {
namespace {

LayoutRule make_rule(Point start, Point end) {
  if (start.x > end.x) std::swap(start, end);
  return {
      {start.x, end.x}, (start.y + end.y) / 2, (end.y - start.y) / std::max(end.x - start.x, 1.0f)};
}

/// Merges `other` into `rule` if it continues or doubles it.
bool absorb_rule(LayoutRule& rule, const LayoutRule& other, float max_distance, float max_gap) {
  if (rule.extent.compute_overlap(other.extent) < -max_gap) return false;
  const float along = std::clamp(other.extent.center(), rule.extent.start, rule.extent.end);
  const float other_along = std::clamp(along, other.extent.start, other.extent.end);
  if (std::abs(rule.get_position(along) - other.get_position(other_along)) > max_distance)
    return false;
  const LayoutRule& first = other.extent.start < rule.extent.start ? other : rule;
  const LayoutRule& last = other.extent.end > rule.extent.end ? other : rule;
  rule = make_rule({first.extent.start, first.get_position(first.extent.start)},
                   {last.extent.end, last.get_position(last.extent.end)});
  return true;
}

void merge_rules(std::vector<LayoutRule>& rules, float max_distance, float max_gap) {
  // In order of their starts, a rule can only extend an earlier one.
  std::ranges::stable_sort(rules, {}, [](const LayoutRule& rule) { return rule.extent.start; });
  std::vector<LayoutRule> merged;
  for (const LayoutRule& rule : rules) {
    if (std::ranges::none_of(merged, [&](LayoutRule& earlier) {
          return absorb_rule(earlier, rule, max_distance, max_gap);
        })) {
      merged.push_back(rule);
    }
  }
  std::ranges::stable_sort(merged, {}, &LayoutRule::position);
  rules = std::move(merged);
}

}  // namespace

Rule rotate_rule(Rule rule, float image_width, float image_height, int quarter_turns) {
  for (int i = 0; i < quarter_turns; ++i) {
    for (Point* point : {&rule.start, &rule.end}) *point = {image_height - point->y, point->x};
    std::swap(image_width, image_height);
  }
  return rule;
}

LayoutRules deskew_rules(std::span<const Rule> rules, float skew_slope, float text_height,
                         const RuleMergingParams& params) {
  LayoutRules result;
  for (const Rule& rule : rules) {
    const Point start = deskew_point(rule.start, skew_slope);
    const Point end = deskew_point(rule.end, skew_slope);
    if (std::abs(end.x - start.x) >= std::abs(end.y - start.y)) {
      result.horizontal.push_back(make_rule(start, end));
    } else {
      result.vertical.push_back(make_rule({start.y, start.x}, {end.y, end.x}));
    }
  }
  for (std::vector<LayoutRule>* list : {&result.horizontal, &result.vertical})
    merge_rules(*list, params.max_distance * text_height, params.max_gap * text_height);
  return result;
}

std::span<const LayoutRule> select_rules(std::span<const LayoutRule> rules, Interval range) {
  const auto first = std::ranges::lower_bound(rules, range.start, {}, &LayoutRule::position);
  return {first,
          std::ranges::upper_bound(first, rules.end(), range.end, {}, &LayoutRule::position)};
}

bool have_intersection(const LayoutRule& first, const LayoutRule& second, float margin) {
  const auto reaches = [margin](const LayoutRule& rule, const LayoutRule& other) {
    return Interval{rule.extent.start + margin, rule.extent.end - margin}.contains(
        other.get_position(rule.position));
  };
  return reaches(first, second) && reaches(second, first);
}

}  // namespace ocrfast::layout
