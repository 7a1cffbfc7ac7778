// The buffers that recognizing a line needs.
#pragma once

#include <vector>

#include "decode/confusion_network.h"
#include "image/line_image.h"
#include "recognize/hypothesis.h"

namespace ocrfast::recognize {

struct LineWorkspace {
  image::LineImage line_image;
  LineHypothesis best, candidate;
  LineHypothesis first_stage;  ///< The previous `best`, once the second stage has replaced it.
  decode::ConfusionNetwork network;
  /// Of the first stage's hypothesis, if the model has a script classifier.
  std::vector<model::ScriptClassifier::Probabilities> frame_classes;
};

/// A workspace that takes over the thread's cached buffers, and returns them on destruction unless
/// they have grown large. Allocation would otherwise be a tenth of a short call.
class CachedWorkspace {
 public:
  CachedWorkspace();
  CachedWorkspace(const CachedWorkspace&) = delete;
  CachedWorkspace& operator=(const CachedWorkspace&) = delete;
  ~CachedWorkspace();

  LineWorkspace& operator*() { return workspace_; }
  LineWorkspace* operator->() { return &workspace_; }
  const LineWorkspace* operator->() const { return &workspace_; }

 private:
  LineWorkspace workspace_;
};

}  // namespace ocrfast::recognize
