#include "detect/component_group.h"

#include <iterator>
#include <vector>

#include "core/statistics.h"

namespace ocrfast::detect {

std::optional<float> estimate_text_height(std::span<const ComponentGroup> groups,
                                          const WordShapeParams& params, float quantile,
                                          float min_height) {
  std::vector<WeightedValue> words, short_words;
  for (const ComponentGroup& group : groups) {
    const auto width = static_cast<float>(group.width());
    if (!is_dense(group, params) || width < group.height() || group.height() < min_height) continue;
    if (width > params.min_word_aspect_ratio * group.height()) {
      words.push_back({group.height(), width});
    } else if (group.stroke_count >= params.min_short_word_stroke_count) {
      short_words.push_back({group.height(), width});
    }
  }
  if (words.empty() && std::ssize(short_words) < params.min_short_word_count) return std::nullopt;
  return compute_weighted_quantile(words.empty() ? short_words : words, quantile);
}

}  // namespace ocrfast::detect
