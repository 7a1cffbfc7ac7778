// The cascade of a model whose encoder has a script classifier in place of marker classes.
#pragma once

#include "model/model.h"
#include "recognize/cascade.h"
#include "recognize/column_cells.h"
#include "recognize/workspace.h"

namespace ocrfast::recognize {

/// What a line needs to be read by the second stage. Evidence is a sum of the classifier's
/// probabilities over frames, of which a letter has two or three and a CJK character five.
struct RoutingThresholds {
  float min_frame_probability;  ///< A frame that is less likely to be foreign is not evidence.
  float min_letter_evidence, min_cjk_evidence;
  float min_mean_score;          ///< The second stage's result needs this text score per character,
  float min_foreign_confidence;  ///< and a foreign character of this confidence at the evidence.
  /// A line is in an unknown script if most of its evidence, and at least this much, is kUnknown.
  float min_unknown_evidence;
  /// Evidence per frame. These keep one damaged glyph, or a picture, from the second stage.
  float min_letter_density = 0, min_cjk_density = 0;
};

struct ClassifierRoutingParams {
  RoutingThresholds detected{0.75f, 3.5f, 9,      0.55f,
                             0.75f, 28,   0.024f, 0.7f};        ///< For a line of a page.
  RoutingThresholds cropped{0.6f, 3, 3.5f, 0.3f, 0.7f, 6};      ///< For an image that is one line.
  RoutingThresholds expected{0.3f, 0.5f, 1.5f, 0.2f, 0.5f, 6};  ///< On a page of foreign text.
  float min_dense_evidence = 0.1f;  ///< Per frame, of a line that is mostly foreign.
  /// The first stage's text score per character, in a Latin line with a few CJK characters.
  float min_mixed_line_mean_score = 0.5f;
  float min_unknown_density = 0.3f;  ///< Per frame, of a line in an unknown script.
  /// A letter needs only this fraction of the evidence if the encoder's logit there is below this.
  float unfamiliar_evidence_factor = 0.48f, max_unfamiliar_logit = 14;
  /// With this CJK evidence, in total and per frame, the `expected` text score suffices.
  float min_certain_cjk_evidence = 18, min_certain_cjk_density = 0.8f;

  /// In text heights. The second stage expects the descenders within its rows.
  float descender_depth = 0.24f;
  /// Lowercase Cyrillic and Greek have few ascenders, so their top may be measured at the x-height.
  /// Such a line is first read with this height, in core heights,
  float ascender_height = 1.4f;
  float min_height_gain = 1.1f;  ///< if that is this much taller,
  /// and then as measured, unless its text score per character reaches this.
  float min_sufficient_mean_score = 0.93f;
  ColumnCellParams columns{};
};

/// As `run_cascade`. `model` must have a script classifier and a second stage.
const model::SecondStage* route_by_classifier(const model::Model& model,
                                              const RecognizerParams& params, SecondStageUse use,
                                              const LineMetrics& metrics, LineWorkspace& workspace,
                                              const ClassifierRoutingParams& routing = {});

}  // namespace ocrfast::recognize
