#include "recognize/params.h"

namespace ocrfast::recognize {

RecognizerParams get_print_params() { return {}; }

RecognizerParams get_handwriting_params() {
  RecognizerParams params;
  // Handwritten digits are far apart, and their spacing depends on the writer.
  params.hypothesis.frames_per_char = 7;
  params.max_gap_frames_in_word = std::nullopt;
  params.number_splitting = NumberSplittingParams{};
  // Voting resolves an ambiguous digit, so its confidence must stay low.
  params.hypothesis.homoglyphs = std::nullopt;
  params.refinement = VotingParams{};
  // A faint stroke is light pressure of the pen, not a second color.
  params.color_equalization.min_color_distance = 255;
  return params;
}

RecognizerParams adapt_params_to_cjk(RecognizerParams params) {
  params.hypothesis.frames_per_char = 5;
  // Characters such as 川 have wide gaps, and none is wider than the line is high.
  params.char_boxes.max_gap_in_char = 0.45f;
  params.char_boxes.max_char_half_width = 0.7f;
  if (auto* retries = std::get_if<RetryParams>(&params.refinement)) {
    retries->max_confident_gap_frames = 10;
  }
  return params;
}

RecognizerParams get_default_params(const model::Model& model) {
  return model.params.text_kind == model::TextKind::kHandwrittenDigits ? get_handwriting_params()
                                                                       : get_print_params();
}

}  // namespace ocrfast::recognize
