// Reads several boxes of one image, each with its own model and options.
#pragma once

#include <span>
#include <vector>

#include "core/page.h"
#include "decode/options.h"
#include "image/image.h"
#include "model/model.h"

namespace ocrfast::pipeline {

struct RegionRequest {
  Box box;
  const model::Model& model;
  const decode::DecodeOptions& decode_options;
  bool single_line = false;
};

/// Returns one page per request, as `read_page` does for its crop, but in the coordinates of
/// `image`. After a deadline, the remaining pages are partial and empty. Throws
/// std::invalid_argument if a box is empty or exceeds the image.
std::vector<Page> read_regions(const image::StridedImage& image,
                               std::span<const RegionRequest> requests, int thread_count = 1);

}  // namespace ocrfast::pipeline
