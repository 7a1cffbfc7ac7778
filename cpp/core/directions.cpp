#include "core/directions.h"

#include <algorithm>
#include <array>

#include "core/line_path.h"

namespace ocrfast {

Point find_dominant_direction(std::span<const WeightedDirection> items, float min_cosine) {
  // The heaviest item of each sector is a candidate for the center of the cluster.
  constexpr int kSectorsPerAxis = 8;
  std::array<const WeightedDirection*, kSectorsPerAxis * kSectorsPerAxis> seeds{};
  const auto get_sector = [](float coordinate) {
    return std::clamp(static_cast<int>((coordinate + 1) * kSectorsPerAxis / 2), 0,
                      kSectorsPerAxis - 1);
  };
  for (const WeightedDirection& item : items) {
    auto& seed =
        seeds[get_sector(item.direction.y) * kSectorsPerAxis + get_sector(item.direction.x)];
    if (!seed || item.weight > seed->weight) seed = &item;
  }
  Point best_sum{1, 0};
  float best_weight = 0;
  for (const WeightedDirection* seed : seeds) {
    if (!seed) continue;
    Point sum;
    float weight = 0;
    for (const WeightedDirection& item : items) {
      if (compute_dot_product(item.direction, seed->direction) < min_cosine) continue;
      sum = {sum.x + item.weight * item.direction.x, sum.y + item.weight * item.direction.y};
      weight += item.weight;
    }
    if (weight > best_weight) best_sum = sum, best_weight = weight;
  }
  return normalize_vector(best_sum);
}

}  // namespace ocrfast
