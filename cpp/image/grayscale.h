#pragma once

#include <cstdint>

#include "image/image.h"

namespace ocrfast::image {

/// Writes the mean of each pixel's color channels, rounded down, to `output`, which holds
/// width * height bytes in row-major order.
void convert_to_grayscale(const StridedImage& source, uint8_t* output);

}  // namespace ocrfast::image
