// The thresholds of the recognition stage.
#pragma once

#include <optional>
#include <variant>

#include "decode/script_selection.h"
#include "model/model.h"
#include "recognize/augmentation_voting.h"
#include "recognize/cascade.h"
#include "recognize/char_boxes.h"
#include "recognize/cjk_rescoring.h"
#include "recognize/color_equalization.h"
#include "recognize/hypothesis.h"
#include "recognize/line_metrics.h"
#include "recognize/postprocessing.h"
#include "recognize/retries.h"
#include "recognize/screening.h"

namespace ocrfast::recognize {

/// The defaults are those for print.
struct RecognizerParams {
  LineMetricsParams line_metrics{};
  ScreeningParams screening{};
  HypothesisParams hypothesis{};
  /// How further hypotheses are chosen after the first.
  std::variant<RetryParams, VotingParams> refinement{};
  CascadeParams cascade{};

  /// A detected segment of at least `min_rejected_char_count` characters whose text score per
  /// character is lower than this is not text, and is not decoded.
  float min_mean_text_score = 0.2f;
  int min_rejected_char_count = 3;

  /// A longer run of blank frames separates two words; 14 frames are three cap heights. If absent,
  /// only a recognized space does.
  std::optional<int> max_gap_frames_in_word = 14;
  /// Layout may drop words from a segment's ends. Constraints still see the bins that are within
  /// this many frames of the remaining words.
  float constraint_margin_frames = 3;

  decode::ScriptSelectionParams script_selection{};
  CjkRescoringParams cjk_rescoring{};
  CharBoxParams char_boxes{};
  ColorEqualizationParams color_equalization{};
  SmallCapitalsParams small_capitals{};
  std::optional<NumberSplittingParams> number_splitting{};  ///< Absent to disable.
};

RecognizerParams get_print_params();
RecognizerParams get_handwriting_params();

/// Returns `params` with the values that depend on the width of a character set for CJK text.
RecognizerParams adapt_params_to_cjk(RecognizerParams params);

/// Returns the preset for the kind of text that a model reads.
RecognizerParams get_default_params(const model::Model& model);

}  // namespace ocrfast::recognize
