// Applies `allow`, `pattern` and `choices`. A pattern covers a whole line, so this follows layout.
#pragma once

#include <span>
#include <vector>

#include "core/segment.h"
#include "decode/options.h"
#include "layout/layout_box.h"

namespace ocrfast::pipeline {

/// Decodes each line's segments under the constraints, and clears those of a rejected line. Returns
/// nothing if no line is rejected, or else one segment per input, of which only the rejected ones
/// have words.
std::vector<RecognizedSegment> decode_constrained_lines(
    const decode::DecodeOptions& options, std::span<RecognizedSegment> segments,
    std::span<const layout::LayoutLine> layout_lines);

}  // namespace ocrfast::pipeline
