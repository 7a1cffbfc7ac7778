// Reads an image as one line, without detection, and then whatever text that line leaves out.
#pragma once

#include <optional>
#include <vector>

#include "core/segment.h"
#include "image/image.h"
#include "pipeline/page_state.h"

namespace ocrfast::pipeline {

/// The dominant line of a crop.
struct CropLine {
  RecognizedSegment segment{};
  TextRegion frame{};  ///< The crop after deskewing.
  /// Relative to `frame`: the rows with any foreground, and the columns with some in the line.
  Box foreground{};
};

/// Segments from left to right.
using SegmentRow = std::vector<RecognizedSegment>;

/// See `Recognizer::recognize` for `min_edge_energy_fraction`.
CropLine recognize_crop(const ReadContext& context, const image::Image& image,
                        const TextRegion& region,
                        std::optional<float> min_edge_energy_fraction = {});

/// Returns `line` together with the legible text above it, below it, and at another size beside it,
/// from top to bottom. Every segment has words.
std::vector<SegmentRow> read_remaining_text(const ReadContext& context, const image::Image& image,
                                            CropLine line);

}  // namespace ocrfast::pipeline
