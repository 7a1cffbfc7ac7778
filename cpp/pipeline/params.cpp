#include "pipeline/params.h"

namespace ocrfast::pipeline {
namespace {

PipelineParams make_handwriting_params() {
  PipelineParams params;
  params.detector = detect::get_handwriting_params();
  params.recognizer = recognize::get_handwriting_params();
  // Single digits are common, but only whole numbers indicate a rotation.
  params.orientation.capacity_padding_per_segment = 0;
  params.orientation.min_text_score_per_segment = 2.0f;
  params.uses_line_detector = false;
  params.dashes.reset();
  params.signs.reset();
  params.combs.emplace();
  // A detached part of a digit can look like a small digit, so another line needs two.
  params.crop_remainder.interior_line.min_text_score = 1.5f;
  return params;
}

}  // namespace

const PipelineParams& get_pipeline_params(model::TextKind text_kind) {
  static const PipelineParams print_params, handwriting_params = make_handwriting_params();
  return text_kind == model::TextKind::kHandwrittenDigits ? handwriting_params : print_params;
}

}  // namespace ocrfast::pipeline
