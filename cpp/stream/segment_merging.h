// Merges new readings into the known ones. A reading is replaced only if its pixels have changed
// significantly, so that noise never makes text flicker.
#pragma once

#include <span>
#include <vector>

#include "core/page.h"
#include "core/segment.h"
#include "stream/change_detection.h"
#include "stream/params.h"

namespace ocrfast::stream {

struct MergeContext {
  const FrameDifference& difference;
  const StreamParams& params;
  /// The known segments have been verified and moved, so the reference frame no longer shows them.
  bool has_scrolled;
  /// The last call timed out, so a new segment is accepted even if its pixels are unchanged.
  bool has_unread_text;
  bool is_constrained;  ///< Words of two readings must not be mixed.
};

struct MergeOutcome {
  /// Whether the result differs from the known text, and from the new text.
  bool differs_from_known = false, differs_from_new = false;
  std::vector<Box> frozen_boxes;  ///< The words whose new reading was discarded.
  std::vector<Box> lost_boxes;    ///< The removed segments that have no replacement.
};

/// Merges `new_segments` into `known_segments`, and removes the known ones that have changed. Every
/// segment must have words.
MergeOutcome merge_segments(const MergeContext& context,
                            std::vector<RecognizedSegment>& known_segments,
                            std::vector<RecognizedSegment> new_segments);

/// For pages without segments: replaces `known_page` with `new_page` if a word of either has
/// changed.
MergeOutcome merge_pages(const MergeContext& context, Page& known_page, Page new_page);

}  // namespace ocrfast::stream
