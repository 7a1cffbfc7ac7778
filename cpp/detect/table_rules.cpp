#include "detect/table_rules.h"

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "core/cancellation.h"

namespace ocrfast::detect {
namespace {

bool is_thin(const Box& box, const TableRuleParams& params) {
  return box.height() >= params.min_height &&
         (box.width() - params.width_tolerance) * params.min_aspect_ratio <= box.height();
}

/// Whether the background is the same on both sides, so that the component is a whole stroke.
bool is_hairline(const Box& box, const image::Image& image, int y, const TableRuleParams& params) {
  const int left = image.get_gray_value(box.left - 1, y);
  const int right = image.get_gray_value(box.right, y);
  int contrast = 0;
  for (int x = box.left; x < box.right; ++x) {
    contrast = std::max(contrast, std::abs(image.get_gray_value(x, y) - left));
  }
  return params.min_contrast_ratio * std::abs(left - right) < contrast;
}

/// Whether only a horizontal rule separates the two boxes.
bool is_continuation(const Box& upper, const Box& lower, const TableRuleParams& params) {
  const int gap = lower.top - upper.bottom, height = std::min(upper.height(), lower.height());
  return gap >= 0 && gap <= 1 + height / params.min_height_to_gap_ratio &&
         std::abs(upper.left + upper.right - lower.left - lower.right) <=
             2 * params.max_center_offset;
}

/// The last two components of a vertical sequence.
struct Sequence {
  EdgeComponent *last = nullptr, *previous = nullptr;
};

}  // namespace

void flag_table_rules(std::span<EdgeComponent> components, const image::Image& image, Shear shear,
                      const TableRuleParams& params) {
  std::vector<EdgeComponent*> thin;
  for (EdgeComponent& component : components) {
    if (is_thin(component.box, params)) thin.push_back(&component);
  }
  std::ranges::stable_sort(thin, {}, [](const EdgeComponent* each) { return each->box.top; });
  std::vector<Sequence> sequences(image.width + 2);  // Indexed by center column.
  throw_if_cancelled();
  for (EdgeComponent* component : thin) {
    const Box& box = component->box;
    const int x = (box.left + box.right) / 2;
    const int y = (box.top + box.bottom) / 2 +
                  static_cast<int>(shear.slope * static_cast<float>(x)) - shear.y_offset;
    const int min_height =
        std::max(params.min_long_rule_height, params.min_long_rule_aspect_ratio * box.width());
    if (box.height() >= min_height && is_hairline(box, image, y, params)) component->is_rule = true;
    Sequence sequence{component};
    for (const Sequence& above : std::span(sequences).subspan(x - 1, 3)) {
      if (!above.last || !is_continuation(above.last->box, box, params)) continue;
      sequence.previous = above.last;
      // A rule needs three components: two may be the halves of a struck-through character.
      if (above.previous) above.previous->is_rule = above.last->is_rule = component->is_rule = true;
    }
    sequences[x] = sequence;
  }
}

}  // namespace ocrfast::detect
