// Lines whose characters touch each other or a dotted rule, which the edge detector merges.
#pragma once

#include "detect/line_splitting.h"
#include "pipeline/page_state.h"

namespace ocrfast::pipeline {

struct TouchingLinesParams {
  detect::LineSplittingParams detector{};
  float min_text_height = 16;  ///< Of the region, in pixels: two lines of small text.
  /// A region is complete if its text score exceeds this fraction of its capacity plus this margin,
  float min_fill_fraction = 0.3f, text_score_margin = 1;
  float min_height_fraction = 0.7f;  ///< and its line has this fraction of its text height.
  float min_noise_free_width = 1, min_width = 2.5f;  ///< In text heights of the region.
  float min_mean_text_score = 0.6f;                  ///< Of each part.
};

/// Splits the incomplete regions into lines, and appends their segments. No region may be pending.
void recognize_touching_lines(const ReadContext& context, PageState& state,
                              const TouchingLinesParams& params = {});

}  // namespace ocrfast::pipeline
