// Reads a page and keeps what `ocrfast read --debug` shows.
#pragma once

#include <optional>
#include <vector>

#include "core/page.h"
#include "pipeline/pipeline.h"
#include "pipeline/trace.h"
#include "recognize/normalization.h"

namespace ocrfast::pipeline {

struct TracedPage {
  Page page;
  Trace trace;
  double seconds = 0;  ///< The wall-clock time of `read_page`.
  /// The encoder's input for each of `trace.segments`; absent if it was rejected without one.
  std::vector<std::optional<recognize::NormalizedLine>> normalized_lines;
};

/// Runs `read_page` with a trace, which replaces `options.trace`. The normalized lines are
/// recomputed afterward, so they do not affect the times.
TracedPage trace_page(const model::Model& model, const image::Image& image, ReadOptions options);

}  // namespace ocrfast::pipeline
