// A record of one call of the pipeline, for debugging and profiling.
#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include "core/segment.h"

namespace ocrfast::pipeline {

struct StageTime {
  std::string_view stage;  ///< A string literal.
  double seconds;          ///< Wall-clock time.
};

/// Regions and boxes are in the coordinates of the image after it is rotated by `quarter_turns`.
struct Trace {
  std::vector<StageTime> stage_times;  ///< One per call of a stage, in order. They never overlap.
  int quarter_turns = 0;
  /// The output of the first detection. Empty if the image was recognized as a single line.
  std::vector<TextRegion> detected_regions;
  /// Before filtering, and including those of the learned detector.
  std::vector<RecognizedSegment> segments;
};

/// Returns `run()`, and records its duration in `trace` unless that is null.
template <class Run>
auto run_stage(Trace* trace, std::string_view stage, Run run) {
  if (!trace) return run();
  const auto start = std::chrono::steady_clock::now();
  auto result = run();
  const std::chrono::duration<double> duration = std::chrono::steady_clock::now() - start;
  trace->stage_times.push_back({stage, duration.count()});
  return result;
}

}  // namespace ocrfast::pipeline
