// The gradient of a training loss with respect to one line's logits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "decode/lattice.h"
#include "nn/logits.h"
#include "teach/augmentation.h"

namespace ocrfast::teach {

/// One element of the gradient.
struct GradientEntry {
  int frame, label;
  float value;
};

/// The class that the loss favors at a frame.
struct FrameTarget {
  int label;
  bool is_mispredicted;  ///< Its predicted probability is more than 0.5 too low.
};

/// Reusing one object for many lines avoids allocations.
class LogitGradient {
 public:
  /// Computes the gradient of the CTC loss and returns the loss, which is infinite if no path
  /// keeps each character within `tolerance` frames of its center. `labels` encodes `line.text`.
  double compute_ctc_loss(const nn::Logits& logits, const AugmentedLine& line,
                          std::span<const int32_t> labels, float tolerance);

  /// Stores the softmax of `logits` as the target of `compute_distillation_gradient`.
  void set_distillation_target(const nn::Logits& logits);

  /// Computes the gradient of the cross-entropy with the stored target.
  void compute_distillation_gradient(const nn::Logits& logits);

  /// Requires a preceding `compute_ctc_loss`.
  FrameTarget find_target(int frame) const;

  /// Returns the entries that are not negligible, a few per frame, ordered by frame.
  std::vector<GradientEntry> list_entries() const;

 private:
  /// Classes far below a frame's maximum get probability 0.
  void compute_softmax(const nn::Logits& logits, std::vector<float>& probabilities);

  size_t get_offset(int frame) const { return static_cast<size_t>(frame) * class_count_; }

  int frame_count_ = 0, class_count_ = 0;
  decode::Lattice lattice_;
  std::vector<float> probabilities_, gradient_;  ///< [frame][class]
};

}  // namespace ocrfast::teach
