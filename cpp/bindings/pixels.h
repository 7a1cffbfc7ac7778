// NumPy arrays as image views.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "bindings/arrays.h"
#include "image/image.h"

namespace ocrfast::bindings {

/// An array of bytes with arbitrary strides.
using Pixels = py::array_t<uint8_t, 0>;

/// Returns a view of a (height, width) or (height, width, channels) array.
/// Throws std::invalid_argument for any other shape, and for an empty or oversized array.
inline image::StridedImage as_image(const Pixels& pixels) {
  constexpr py::ssize_t kMaxSide = 1 << 20;
  const bool is_2d = pixels.ndim() == 2;
  const py::ssize_t channels = is_2d ? 1 : pixels.ndim() == 3 ? pixels.shape(2) : 0;
  if ((channels != 1 && channels != 3 && channels != 4) || pixels.size() == 0 ||
      pixels.shape(0) > kMaxSide || pixels.shape(1) > kMaxSide) {
    throw std::invalid_argument(
        "pixels must have 1 to 1,048,576 rows and columns and 1, 3 or 4 channels, got shape " +
        std::string(py::str(pixels.attr("shape"))));
  }
  return {pixels.data(),
          static_cast<int>(pixels.shape(1)),
          static_cast<int>(pixels.shape(0)),
          static_cast<int>(channels),
          pixels.strides(1),
          pixels.strides(0),
          is_2d ? 1 : pixels.strides(2)};
}

}  // namespace ocrfast::bindings
