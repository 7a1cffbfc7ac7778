// Carries what the first stage has been taught over to a line that the second stage reads.
#pragma once

#include "decode/confusion_network.h"
#include "model/model.h"
#include "recognize/hypothesis.h"

namespace ocrfast::recognize {

struct TaughtOverlayParams {
  /// A taught character ties with the second stage's at this exemplar cosine, if that has the
  /// logit `neutral_logit`. It gains `nats_per_cosine` above, and 1 nat per logit below.
  float neutral_cosine = 0.82f, neutral_logit = 16;
  float nats_per_cosine = 50;
  float max_cost = 5;  ///< In nats. A less likely one is not added.
  /// In frames of the second stage, from a taught character to the bin that it competes in.
  float max_frame_distance = 2.2f;
};

/// Adds each character of `first_stage` that matches an exemplar of `model` as a candidate to
/// `network`, which is that of `second_stage`.
void overlay_taught_characters(const model::Model& model, const LineHypothesis& first_stage,
                               const LineHypothesis& second_stage,
                               const TaughtOverlayParams& params,
                               decode::ConfusionNetwork& network);

}  // namespace ocrfast::recognize
