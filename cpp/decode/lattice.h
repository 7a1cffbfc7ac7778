// The most probable classes of each frame, with their probabilities.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "nn/feature_map.h"
#include "nn/logits.h"
#include "nn/prototypes.h"
#include "simd/aligned.h"

namespace ocrfast::decode {

struct LabelCandidate {
  int label;
  float probability;
};

/// A pruned softmax over each frame's logits.
class Lattice {
 public:
  static constexpr float kDefaultMargin = 9;

  /// Keeps the classes whose logit is within `margin` nats of their frame's maximum.
  void fill(const nn::Logits& logits, float margin = kDefaultMargin);

  /// Equals `fill` on the logits of `embeddings`, without storing them. A frame whose blank logit
  /// is at least `min_blank_logit` is compared only with the first GEMM panel of classes, which are
  /// the blank, the space and small punctuation.
  void search(const nn::Prototypes& prototypes, const nn::FeatureMap& embeddings,
              float min_blank_logit, float margin = kDefaultMargin);

  int frame_count() const { return static_cast<int>(frames_.size()); }

  /// Never empty. The most probable candidate is first; the others are unordered.
  std::span<const LabelCandidate> operator[](int frame) const {
    return {candidates_.data() + frames_[frame].offset, frames_[frame].size};
  }

  /// Returns the frame's highest logit, which is low for a glyph unlike any training glyph.
  float get_max_logit(int frame) const { return frames_[frame].max_logit; }

  /// Makes one class the only candidate of a frame.
  void force_label(int frame, int label);
  void force_blank(int frame) { force_label(frame, nn::kBlank); }

  /// Replaces each label by `new_labels[label]`, and sums the probabilities of equal ones.
  void merge_labels(std::span<const int> new_labels);

  /// Moves the probability of `label` to the blank in every frame. Returns the largest sum of that
  /// probability over consecutive frames in which `label` was the most probable class.
  float merge_into_blank(int label);

 private:
  struct Frame {
    size_t offset, size;  ///< In `candidates_`.
    float max_logit;
  };

  /// Appends the candidates of a row of `stride` logits.
  Frame add_candidates(const float* logits, int stride, float margin);

  std::vector<Frame> frames_;
  std::vector<LabelCandidate> candidates_;
  // Scratch buffers.
  simd::Buffer<int32_t> labels_;
  nn::Logits panel_logits_, batch_logits_;
  nn::FeatureMap batch_embeddings_;
};

}  // namespace ocrfast::decode
