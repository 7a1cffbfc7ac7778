// Images that are one photographed line, such as a cropped word or a meter's display.
#pragma once

#include "image/image.h"
#include "pipeline/crop_reading.h"
#include "pipeline/page_state.h"

namespace ocrfast::pipeline {

/// If `line`, which spans `image`, is uncertain and the image is a photograph, reads it again along
/// the learned detector's center line, and keeps the better result.
void refine_photographed_line(const ReadContext& context, const image::Image& image,
                              CropLine& line);

}  // namespace ocrfast::pipeline
