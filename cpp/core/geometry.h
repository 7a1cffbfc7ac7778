// Points and boxes in image coordinates: x grows to the right and y grows downward.
#pragma once

#include <algorithm>
#include <array>

namespace ocrfast {

struct Point {
  float x = 0, y = 0;

  bool operator==(const Point&) const = default;
};

/// Four corners, clockwise from the top left of the text.
using Polygon = std::array<Point, 4>;

/// A horizontal or vertical line in an image, or the edge between two fill colors.
struct Rule {
  Point start, end;
};

/// An axis-aligned box in pixels. `right` and `bottom` are exclusive.
struct Box {
  int left = 0, top = 0, right = 0, bottom = 0;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  bool empty() const { return right <= left || bottom <= top; }
  bool operator==(const Box&) const = default;

  bool overlaps(const Box& other) const {
    return left < other.right && other.left < right && top < other.bottom && other.top < bottom;
  }

  bool contains_center_of(const Box& other) const {
    const int x = (other.left + other.right) / 2, y = (other.top + other.bottom) / 2;
    return left <= x && x < right && top <= y && y < bottom;
  }

  /// Grows to the bounding box of itself and `other`. Empty boxes are ignored.
  void include(const Box& other) {
    if (other.empty()) return;
    *this = empty() ? other
                    : Box{std::min(left, other.left), std::min(top, other.top),
                          std::max(right, other.right), std::max(bottom, other.bottom)};
  }
};

inline Box translate_box(const Box& box, int x_offset, int y_offset) {
  return {box.left + x_offset, box.top + y_offset, box.right + x_offset, box.bottom + y_offset};
}

/// Returns the position of `box` after its image of `image_width` x `image_height` pixels is
/// rotated clockwise by `quarter_turns`, which is 0 to 3.
Box rotate_box(Box box, int image_width, int image_height, int quarter_turns);

/// A rectangle that is rotated about its center.
struct OrientedBox {
  Point center;
  float width = 0, height = 0;  ///< In pixels, along and across the text direction.
  float angle = 0;              ///< In radians, clockwise from the x axis.
};

/// Returns the corners clockwise, starting at the top left of the text.
Polygon compute_corners(const OrientedBox& box);

}  // namespace ocrfast
