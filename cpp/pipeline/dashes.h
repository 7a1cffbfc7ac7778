// Dashes that are alone in a table cell. They are too small for the detector to report as regions.
#pragma once

#include <span>
#include <vector>

#include "core/segment.h"
#include "image/image.h"
#include "pipeline/params.h"

namespace ocrfast::pipeline {

/// The dash takes its vertical metrics from `neighbor`, so that layout puts both on one line.
RecognizedSegment make_dash_segment(const Box& bar, const RecognizedSegment& neighbor,
                                    const DashParams& params);

/// Returns one segment per dash that starts at one of the `small_components` and has text in its
/// row and its column. `segments` must have words and be sorted by `top`. `text_height` is the
/// page's, in pixels.
std::vector<RecognizedSegment> find_isolated_dashes(const image::Image& image,
                                                    std::span<const Box> small_components,
                                                    std::span<const RecognizedSegment> segments,
                                                    float text_height,
                                                    const DashParams& params = {});

}  // namespace ocrfast::pipeline
