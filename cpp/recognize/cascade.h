// Chooses between a model's own encoder and its second stage, for one line.
#pragma once

#include <cstdint>

#include "decode/languages.h"
#include "model/model.h"
#include "recognize/line_metrics.h"
#include "recognize/stage_merging.h"
#include "recognize/taught_overlay.h"
#include "recognize/workspace.h"

namespace ocrfast::recognize {

struct RecognizerParams;

/// Which lines the second stage reads, if the model has one.
enum class SecondStageUse : uint8_t {
  kNever,
  kCjkLines,        ///< Those in which the first stage finds characters that it lacks.
  kUncertainLines,  ///< Also those that the first stage reads poorly, as in a photograph.
  /// The first stage is skipped, unless it has been taught or has a script classifier, in which
  /// case less evidence suffices.
  kAllLines,
};

struct CascadeParams {
  StageMergingParams merging{};
  TaughtOverlayParams taught_overlay{};
  /// The `LineHypothesis::cjk_frame_count` that indicates a CJK character, which has five frames.
  float min_cjk_frame_count = 1.8f;
  /// A line is uncertain below this text score per character, or per unit of capacity.
  float max_uncertain_mean_score = 0.9f, max_uncertain_fill_fraction = 0.4f;
  /// The gain in text score with which the second stage wins although it finds no CJK character.
  float min_score_gain = 0.3f;
};

/// Stores the best hypothesis for `workspace.line_image` in `workspace.best`. Returns the second
/// stage if that produced it, in which case `workspace.first_stage` holds the first stage's
/// hypothesis, unless it was skipped. Returns null otherwise.
const model::SecondStage* run_cascade(const model::Model& model, const RecognizerParams& params,
                                      SecondStageUse use, const LineMetrics& metrics,
                                      LineWorkspace& workspace);

/// Tries further scales and polarities for `workspace.best`, as `params.refinement` selects.
void refine_hypothesis(const model::Model& model, const RecognizerParams& params,
                       const LineMetrics& metrics, LineWorkspace& workspace);

/// Returns whether `hint` names a language with letters that `model` lacks.
bool needs_second_stage(const model::Model& model, const decode::LanguageHint& hint);

/// Adds what the first stage `model` reads better to `workspace.network`, which is that of the
/// second stage.
void merge_stages(const model::Model& model, const CascadeParams& params, LineWorkspace& workspace);

}  // namespace ocrfast::recognize
