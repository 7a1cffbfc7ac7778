#include "teach/logit_gradient.h"

#include <algorithm>
#include <cmath>

#include "nn/line_encoder.h"
#include "teach/ctc.h"

namespace ocrfast::teach {
namespace {

/// The softmax prunes the classes that are more than this many logits below a frame's maximum.
constexpr float kSoftmaxMargin = 8;

constexpr float kMinGradientMagnitude = 0.004f;

}  // namespace

void LogitGradient::compute_softmax(const nn::Logits& logits, std::vector<float>& probabilities) {
  frame_count_ = logits.frame_count;
  class_count_ = logits.class_count;
  lattice_.fill(logits, kSoftmaxMargin);
  probabilities.assign(get_offset(frame_count_), 0);
  for (int frame = 0; frame < frame_count_; ++frame) {
    float* row = &probabilities[get_offset(frame)];
    for (const auto [label, probability] : lattice_[frame]) row[label] = probability;
  }
}

double LogitGradient::compute_ctc_loss(const nn::Logits& logits, const AugmentedLine& line,
                                       std::span<const int32_t> labels, float tolerance) {
  compute_softmax(logits, probabilities_);
  const std::vector<int32_t> windows = compute_ctc_windows(line, tolerance);
  // The blank and the true labels need their probabilities even where the softmax pruned them, so
  // that the loss can find their most likely frames.
  gradient_ = probabilities_;
  const auto restore_probability = [&](int frame, int label, float cost) {
    float& probability = gradient_[get_offset(frame) + label];
    if (probability > 0) return;
    const auto best = lattice_[frame][0];
    const float* row = logits.row(frame);
    probability = best.probability * std::exp(row[label] - row[best.label] - cost);
  };
  for (int frame = 0; frame < frame_count_; ++frame) restore_probability(frame, nn::kBlank, 0);
  for (size_t i = 0; i < labels.size(); ++i) {
    const int last_frame = std::min(windows[2 * i + 1], frame_count_ - 1);
    for (int frame = std::max(windows[2 * i], 0); frame <= last_frame; ++frame) {
      // A Gaussian prior aligns a character that no frame emits yet with its center.
      const float distance =
          static_cast<float>(frame) + 0.5f - line.char_centers[i] / nn::kFrameWidth;
      restore_probability(frame, labels[i], 2 * distance * distance);
    }
  }
  return compute_ctc_gradient(gradient_, class_count_, labels, windows);
}

void LogitGradient::set_distillation_target(const nn::Logits& logits) {
  compute_softmax(logits, probabilities_);
}

void LogitGradient::compute_distillation_gradient(const nn::Logits& logits) {
  compute_softmax(logits, gradient_);
  for (size_t i = 0; i < gradient_.size(); ++i) gradient_[i] -= probabilities_[i];
}

FrameTarget LogitGradient::find_target(int frame) const {
  FrameTarget target{nn::kBlank, false};
  float max_posterior = 0;
  const float* probabilities = &probabilities_[get_offset(frame)];
  const float* gradient = &gradient_[get_offset(frame)];
  for (int label = 0; label < class_count_; ++label) {
    const float posterior = probabilities[label] - gradient[label];
    if (posterior > max_posterior) {
      max_posterior = posterior;
      target = {label, -gradient[label] > 0.5f};
    }
  }
  return target;
}

std::vector<GradientEntry> LogitGradient::list_entries() const {
  std::vector<GradientEntry> entries;
  const int class_count = class_count_;
  for (int frame = 0; frame < frame_count_; ++frame) {
    const float* row = &gradient_[get_offset(frame)];
    for (int label = 0; label < class_count; ++label) {
      if (std::abs(row[label]) > kMinGradientMagnitude) {
        entries.push_back({frame, label, row[label]});
      }
    }
  }
  return entries;
}

}  // namespace ocrfast::teach
