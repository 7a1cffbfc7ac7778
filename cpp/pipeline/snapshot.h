// The state of one call of the pipeline before filtering and layout, for incremental reading.
#pragma once

#include <optional>
#include <vector>

#include "core/page.h"
#include "core/segment.h"
#include "detect/detection.h"
#include "pipeline/page_state.h"

namespace ocrfast::pipeline {

/// The inputs of `build_page`, in the coordinates of the image after `quarter_turns`.
struct PageSnapshot {
  int quarter_turns = 0;
  detect::Detection detection{};  ///< Without its regions and components.
  std::vector<RecognizedSegment> segments{};
  LineSource source{};
  recognize::SecondStageUse second_stage_use{};
  /// Layout fills this when it traces the rules, and uses it instead if it is set.
  std::optional<std::vector<Rule>> rules{};
};

inline PageSnapshot take_snapshot(const PageState& state) {
  const detect::Detection& detection = state.detection;
  return {state.image.quarter_turns,
          {.skew_slope = detection.skew_slope,
           .text_height = detection.text_height,
           .small_components = detection.small_components},
          state.segments,
          state.source,
          state.second_stage_use};
}

}  // namespace ocrfast::pipeline
