// Quantiles, without interpolation.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace ocrfast {

/// Returns the quantile at `fraction`, which is in [0, 1). Reorders `values`, which must not be
/// empty.
inline float compute_quantile(std::vector<float>& values, float fraction) {
  const auto position =
      values.begin() + static_cast<ptrdiff_t>(fraction * static_cast<float>(values.size()));
  std::nth_element(values.begin(), position, values.end());
  return *position;
}

struct WeightedValue {
  float value, weight;
};

/// Returns the first value at which the cumulative weight exceeds `fraction` of the total, or 0 if
/// there is none. Sorts `items`.
inline float compute_weighted_quantile(std::vector<WeightedValue>& items, float fraction) {
  std::ranges::sort(items, {}, &WeightedValue::value);
  double remaining_weight = 0;
  for (const WeightedValue& item : items) remaining_weight += fraction * item.weight;
  for (const WeightedValue& item : items) {
    if ((remaining_weight -= item.weight) < 0) return item.value;
  }
  return 0;
}

}  // namespace ocrfast
