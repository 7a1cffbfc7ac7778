// Layout analysis of recognized segments, whose ends need not coincide with those of the columns.
#pragma once

#include <span>
#include <vector>

#include "core/segment.h"
#include "layout/layout_box.h"
#include "layout/reading_order.h"
#include "layout/rules.h"

namespace ocrfast::layout {

/// Returns the extent of `words`, a nonempty part of `segment`, after `skew_slope` is removed.
LayoutBox compute_layout_box(const RecognizedSegment& segment, std::span<const Word> words,
                             float skew_slope);

/// Returns the lines of `segments`, all of which must have words, in reading order.
///
/// If `can_split` is set, a segment that crosses a gutter is divided there, and its other parts are
/// appended to `segments`.
std::vector<LayoutLine> order_segments(std::vector<RecognizedSegment>& segments,
                                       const LayoutRules& rules, float skew_slope, bool can_split,
                                       const LayoutParams& params);

}  // namespace ocrfast::layout
