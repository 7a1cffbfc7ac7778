// The inputs of the classifier that predicts whether a word's best completion is correct.
#pragma once

#include <array>
#include <span>

#include "language/completion_candidates.h"

namespace ocrfast::language {

/// FEATURE_NAMES in python/ocrfast/correction/classifier.py lists the features in order.
using CompletionFeatures = std::array<float, 15>;

/// `costs` holds every candidate's cost in context, in increasing order, and `best` is the
/// candidate of costs[0]. `best_probability` is its probability, normalized over the candidates.
CompletionFeatures compute_completion_features(const LanguageModel& model, const Document& document,
                                               size_t token_index, const CompletionCandidate& best,
                                               float best_probability,
                                               std::span<const float> costs);

}  // namespace ocrfast::language
