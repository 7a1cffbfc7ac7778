// Plus and minus signs that stand apart from their number, as in a column of amounts.
//
// They are too small for the detector, and the encoder takes a lone one for noise.
#pragma once

#include <vector>

#include "core/segment.h"
#include "image/image.h"
#include "pipeline/params.h"

namespace ocrfast::pipeline {

/// Searches to the left of each number for a sign that no word covers, and adds a segment for it.
/// A segment with such a sign between its words is split there. All `segments` must have words.
/// Their order changes if a sign is found.
void add_detached_signs(const image::Image& image, const SignParams& params,
                        const DashParams& dash_params, std::vector<RecognizedSegment>& segments);

}  // namespace ocrfast::pipeline
