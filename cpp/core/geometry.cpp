#include "core/geometry.h"

#include <cmath>
#include <utility>

namespace ocrfast {

Box rotate_box(Box box, int image_width, int image_height, int quarter_turns) {
  for (int i = 0; i < quarter_turns; ++i) {
    box = {image_height - box.bottom, box.left, image_height - box.top, box.right};
    std::swap(image_width, image_height);
  }
  return box;
}

Polygon compute_corners(const OrientedBox& box) {
  const float cosine = std::cos(box.angle), sine = std::sin(box.angle);
  const auto to_image = [&](float x, float y) {
    return Point{box.center.x + x * cosine - y * sine, box.center.y + x * sine + y * cosine};
  };
  const float x = box.width / 2, y = box.height / 2;
  return {to_image(-x, -y), to_image(x, -y), to_image(x, y), to_image(-x, y)};
}

}  // namespace ocrfast
