// Splits very long lines, so that one encoder pass has bounded time and memory.
#pragma once

#include <vector>

#include "core/segment.h"
#include "image/image.h"
#include "pipeline/params.h"

namespace ocrfast::pipeline {

/// Replaces each region that is too long with consecutive parts, which end at gaps between words.
void split_long_regions(const image::Image& image, const LongRegionParams& params,
                        std::vector<TextRegion>& regions);

}  // namespace ocrfast::pipeline
