#include "core/line_path.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ocrfast {

std::array<Point, 2> LinePath::compute_column(float along) const {
  const float unclamped_u = 2 * along / length, u = std::clamp(unclamped_u, -1.0f, 1.0f);
  // Beyond the ends, the center line continues along its tangent.
  const float derivative = bend[1] + u * (2 * bend[2] + 3 * u * bend[3]);
  const float offset =
      bend[0] + u * (bend[1] + u * (bend[2] + u * bend[3])) + derivative * (unclamped_u - u);
  const auto rotate = [&](float x, float y) {
    return Point{x * direction.x - y * direction.y, x * direction.y + y * direction.x};
  };
  const float scale = 1 + taper * u;
  const Point position = rotate(along, offset);
  return {Point{center.x + position.x, center.y + position.y}, rotate(shear * scale, scale)};
}

Point LinePath::map_to_image(float along, float across) const {
  const auto [origin, step] = compute_column(along);
  return {origin.x + across * step.x, origin.y + across * step.y};
}

Polygon LinePath::map_box(const Box& box) const {
  const auto map = [&](int x, int y) {
    return map_to_image(static_cast<float>(x) - center.x, static_cast<float>(y) - center.y);
  };
  return {map(box.left, box.top), map(box.right, box.top), map(box.right, box.bottom),
          map(box.left, box.bottom)};
}

LinePath reverse_path(LinePath path) {
  path.direction = {-path.direction.x, -path.direction.y};
  path.bend[0] = -path.bend[0];
  path.bend[2] = -path.bend[2];
  path.taper = -path.taper;
  return path;
}

Point normalize_vector(Point vector) {
  const float length = std::sqrt(compute_dot_product(vector, vector));
  return length > 1e-6f ? Point{vector.x / length, vector.y / length} : Point{0, 1};
}

int find_upright_turns(Point direction) {
  if (std::abs(direction.x) >= std::abs(direction.y)) return direction.x > 0 ? 0 : 2;
  return direction.y < 0 ? 1 : 3;
}

Polygon rotate_polygon(Polygon polygon, int image_width, int image_height, int quarter_turns) {
  for (int i = 0; i < quarter_turns; ++i) {
    for (Point& corner : polygon) corner = {static_cast<float>(image_height) - corner.y, corner.x};
    std::swap(image_width, image_height);
  }
  return polygon;
}

Box compute_bounding_box(const Polygon& polygon, int image_width, int image_height) {
  const auto compute_range = [&](float Point::* coordinate, int size) {
    const auto [low, high] = std::ranges::minmax(polygon, {}, coordinate);
    // The tolerance absorbs the rounding error of corners that lie on whole pixels.
    const float start = std::clamp(std::floor(low.*coordinate + 0.01f), 0.0f, size - 1.0f);
    const float end = std::clamp<float>(std::ceil(high.*coordinate - 0.01f), start + 1, size);
    return std::array{static_cast<int>(start), static_cast<int>(end)};
  };
  const auto [left, right] = compute_range(&Point::x, image_width);
  const auto [top, bottom] = compute_range(&Point::y, image_height);
  return {left, top, right, bottom};
}

}  // namespace ocrfast
