// Finds the offset by which text has scrolled, and moves the segments that it explains.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/segment.h"
#include "pipeline/snapshot.h"
#include "stream/change_detection.h"
#include "stream/params.h"

namespace ocrfast::stream {

/// In pixels. One of the two is 0.
struct ScrollOffset {
  int x = 0, y = 0;
};

/// Returns the smallest horizontal or vertical offset at which the pixels of a changed segment
/// reappear. It is only a hypothesis: `apply_scroll` verifies it for each segment.
std::optional<ScrollOffset> find_scroll_offset(const FrameDifference& difference,
                                               std::span<const RecognizedSegment> segments,
                                               const StreamParams& params);

/// Keeps the segments and small components that are unchanged, moves those that reappear at
/// `offset`, and removes the rest. Returns the boxes in which removed text may now be.
std::vector<Box> apply_scroll(const FrameDifference& difference, ScrollOffset offset,
                              const ExtentParams& params, pipeline::PageSnapshot& snapshot);

/// Moves all coordinates of `segment`, which then lies in an image with `image_bounds`.
void translate_segment(RecognizedSegment& segment, int x_offset, int y_offset,
                       const Box& image_bounds);

}  // namespace ocrfast::stream
