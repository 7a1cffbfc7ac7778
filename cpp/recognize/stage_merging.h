// Takes the Latin words of a foreign line from the first stage, which reads them better.
#pragma once

#include "decode/confusion_network.h"
#include "model/model.h"
#include "recognize/workspace.h"

namespace ocrfast::recognize {

struct StageMergingParams {
  /// The first stage's word is used unless the script classifier gives one of its frames this
  /// probability of not being native,
  float max_foreign_probability = 0.5f;
  /// or the second stage has a letter that the first lacks with at most this cost, in nats.
  float max_foreign_cost = 0;
};

/// `workspace.network` is that of the second stage. Replaces each of its words in which neither
/// stage finds a foreign character by the bins of `workspace.first_stage` at the same position.
/// `model` is the first stage, and must have a script classifier.
void merge_first_stage_words(const model::Model& model, const StageMergingParams& params,
                             LineWorkspace& workspace);

}  // namespace ocrfast::recognize
