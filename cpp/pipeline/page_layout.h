// The layout stage of a page: its rules, the repairs that they allow, and its reading order.
#pragma once

#include <vector>

#include "core/segment.h"
#include "layout/layout_box.h"
#include "pipeline/page_state.h"

namespace ocrfast::pipeline {

struct PageLayout {
  std::vector<layout::LayoutLine> lines;
  std::vector<Rule> rules;  ///< In the coordinates of the input image.
};

/// Orders `segments`, all of which must have words, and sets the vertical metrics of their words.
/// Unless decoding is constrained, it may also divide, join and remove segments and words.
PageLayout arrange_segments(const ReadContext& context, const RotatedImage& image, float skew_slope,
                            std::vector<RecognizedSegment>& segments);

}  // namespace ocrfast::pipeline
