// The stages after recognition: filtering, layout and the assembly of a Page.
#pragma once

#include <span>
#include <vector>

#include "core/page.h"
#include "core/segment.h"
#include "layout/layout_box.h"
#include "pipeline/crop_reading.h"
#include "pipeline/page_state.h"

namespace ocrfast::pipeline {

/// Joins the segments of each layout line, and omits lines without words. Boxes and rotations are
/// converted from the rotated `image` to the input image. Unspaced words are joined unless
/// `word_joining` is null.
Page assemble_page(std::vector<RecognizedSegment> segments,
                   std::span<const layout::LayoutLine> layout_lines, const RotatedImage& image,
                   const PageScriptParams* word_joining = nullptr);

/// Runs `filter_segments`, `arrange_segments`, constrained decoding and `assemble_page`.
Page build_page(const ReadContext& context, PageState state);

/// Returns the page for an image that was recognized without detection: one line per row. Every
/// segment must have words.
Page build_crop_page(const ReadContext& context, const RotatedImage& image,
                     std::vector<SegmentRow> rows);

}  // namespace ocrfast::pipeline
