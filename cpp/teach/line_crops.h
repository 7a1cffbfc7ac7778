// Crops the lines of an image, for review or teaching.
#pragma once

#include <vector>

#include "core/geometry.h"
#include "image/image.h"
#include "model/model.h"

namespace ocrfast::teach {

struct LineCrop {
  image::Plane pixels;  ///< Gray and upright, as the recognizer crops them.
  Box box;              ///< In the input image.
};

/// Returns the lines in reading order. Lines that the model cannot recognize are included if they
/// are long and have the page's typical text height.
std::vector<LineCrop> crop_lines(const model::Model& model, const image::Image& image);

/// Returns the whole image as one line.
LineCrop crop_single_line(const image::Image& image);

}  // namespace ocrfast::teach
