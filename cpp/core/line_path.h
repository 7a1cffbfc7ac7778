// The geometry of a text line at any angle, which may be curved and seen in perspective.
#pragma once

#include <array>

#include "core/geometry.h"

namespace ocrfast {

/// Maps line coordinates to image pixels. `along` runs in reading direction and `across` toward
/// the baseline; both are in pixels and are 0 at `center`.
struct LinePath {
  Point center;
  Point direction{1, 0};  ///< A unit vector.
  float length = 0;
  float height = 0;  ///< From the top of the capitals to the baseline, at the center.
  /// The center line's offset across `direction`: the coefficients of a polynomial in
  /// u = 2 * along / length, starting with the constant.
  std::array<float, 4> bend{};
  float taper = 0;  ///< The height is proportional to 1 + taper * u.
  float shear = 0;  ///< How far a vertical stroke moves along the line, per pixel across it.

  /// Returns the point of the center line, and the step of one unit across the line from there.
  std::array<Point, 2> compute_column(float along) const;

  Point map_to_image(float along, float across) const;

  /// `box` is in line coordinates that are offset by `center`.
  Polygon map_box(const Box& box) const;
};

/// Returns the same line in the opposite direction.
LinePath reverse_path(LinePath path);

inline Point subtract_points(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }

/// Returns the y axis for a vector of length 0.
Point normalize_vector(Point vector);

inline float compute_dot_product(Point a, Point b) { return a.x * b.x + a.y * b.y; }

/// Returns the coordinates of `vector` in the frame whose x axis is the unit vector `axis`.
inline Point project_vector(Point vector, Point axis) {
  return {compute_dot_product(vector, axis), vector.y * axis.x - vector.x * axis.y};
}

/// Returns the clockwise quarter turns, 0 to 3, that bring `direction` closest to the x axis.
int find_upright_turns(Point direction);

/// The counterpart of `rotate_box`.
Polygon rotate_polygon(Polygon polygon, int image_width, int image_height, int quarter_turns);

/// Returns the smallest box of whole pixels that contains `polygon`, clipped to the image. It is
/// never empty.
Box compute_bounding_box(const Polygon& polygon, int image_width, int image_height);

}  // namespace ocrfast
