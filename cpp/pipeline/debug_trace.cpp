#include "pipeline/debug_trace.h"

#include <chrono>

#include "pipeline/page_state.h"

namespace ocrfast::pipeline {

TracedPage trace_page(const model::Model& model, const image::Image& image, ReadOptions options) {
  TracedPage traced;
  options.trace = &traced.trace;
  const auto start = std::chrono::steady_clock::now();
  traced.page = read_page(model, image, options);
  traced.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  const RotatedImage upright(image, traced.trace.quarter_turns);
  recognize::Recognizer recognizer(model, get_pipeline_params(model.params.text_kind).recognizer);
  for (const RecognizedSegment& segment : traced.trace.segments) {
    const auto* hypothesis = recognizer.find_best_hypothesis(upright.pixels, segment.region);
    traced.normalized_lines.push_back(hypothesis ? std::optional(hypothesis->line) : std::nullopt);
  }
  return traced;
}

}  // namespace ocrfast::pipeline
