#include "decode/lattice.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "simd/isa.h"
#include "simd/kernels/gemm.h"

namespace ocrfast::decode {

Lattice::Frame Lattice::add_candidates(const float* logits, int stride, float margin) {
  // On non-text, thousands of classes of a large alphabet lie within the margin.
  constexpr int kMaxCandidateCount = 256;
  constexpr float kMarginFactor = 0.75f, kMinMargin = 0.01f;
  const auto find_top_indices = simd::get_kernels<simd::GemmKernels>().find_top_indices;
  int count = find_top_indices(logits, stride, margin, labels_.data());
  while (count > kMaxCandidateCount && (margin *= kMarginFactor) > kMinMargin) {
    count = find_top_indices(logits, stride, margin, labels_.data());
  }
  for (int i = 1; i < count; ++i) {
    if (logits[labels_[i]] > logits[labels_[0]]) std::swap(labels_[i], labels_[0]);
  }
  const Frame frame{candidates_.size(), static_cast<size_t>(count), logits[labels_[0]]};
  float sum = 1;
  candidates_.push_back({labels_[0], 1});
  for (int i = 1; i < count; ++i) {
    candidates_.push_back({labels_[i], std::exp(logits[labels_[i]] - frame.max_logit)});
    sum += candidates_.back().probability;
  }
  for (size_t i = frame.offset; i < candidates_.size(); ++i) candidates_[i].probability /= sum;
  return frame;
}

void Lattice::fill(const nn::Logits& logits, float margin) {
  labels_.resize(logits.stride);
  candidates_.clear();
  frames_.resize(logits.frame_count);
  for (int frame = 0; frame < logits.frame_count; ++frame) {
    frames_[frame] = add_candidates(logits.row(frame), logits.stride, margin);
  }
}

void Lattice::search(const nn::Prototypes& prototypes, const nn::FeatureMap& embeddings,
                     float min_blank_logit, float margin) {
  // A whole number of GEMM tiles on every ISA, whose logits fit the cache.
  constexpr int kBatchSize = 12;
  const int frame_count = embeddings.width(), channels = embeddings.channels();
  labels_.resize(simd::round_up(prototypes.class_count(), simd::kPanelWidth));
  candidates_.clear();
  frames_.resize(frame_count);
  prototypes.score_frames(embeddings, panel_logits_, 0, frame_count, simd::kPanelWidth);
  batch_embeddings_.reset(kBatchSize, 1, channels, 0, 0);
  std::array<int, kBatchSize> batch_frames;
  int batch_size = 0;
  for (int frame = 0; frame < frame_count; ++frame) {
    if (const float* row = panel_logits_.row(frame); row[nn::kBlank] >= min_blank_logit) {
      frames_[frame] = add_candidates(row, panel_logits_.stride, margin);
    } else {
      std::copy_n(embeddings.at(frame), channels, batch_embeddings_.at(batch_size));
      batch_frames[batch_size++] = frame;
    }
    if (batch_size == kBatchSize || (batch_size > 0 && frame + 1 == frame_count)) {
      prototypes.score_frames(batch_embeddings_, batch_logits_, 0, batch_size);
      for (int i = 0; i < batch_size; ++i) {
        frames_[batch_frames[i]] =
            add_candidates(batch_logits_.row(i), batch_logits_.stride, margin);
      }
      batch_size = 0;
    }
  }
}

void Lattice::force_label(int frame, int label) {
  candidates_[frames_[frame].offset] = {label, 1};
  frames_[frame].size = 1;
}

void Lattice::merge_labels(std::span<const int> new_labels) {
  for (Frame& frame : frames_) {
    LabelCandidate *const begin = candidates_.data() + frame.offset, *end = begin;
    for (const LabelCandidate candidate : std::span(begin, frame.size)) {
      const int label = new_labels[candidate.label];
      LabelCandidate* merged = std::ranges::find(begin, end, label, &LabelCandidate::label);
      if (merged == end) *end++ = {label, 0};
      merged->probability += candidate.probability;
    }
    frame.size = end - begin;
    std::swap(*begin, *std::ranges::max_element(begin, end, {}, &LabelCandidate::probability));
  }
}

float Lattice::merge_into_blank(int label) {
  float run_weight = 0, max_run_weight = 0;
  for (Frame& frame : frames_) {
    const std::span candidates(candidates_.data() + frame.offset, frame.size);
    run_weight = candidates[0].label == label ? run_weight + candidates[0].probability : 0;
    max_run_weight = std::max(max_run_weight, run_weight);
    const auto merged = std::ranges::find(candidates, label, &LabelCandidate::label);
    if (merged == candidates.end()) continue;
    const auto blank = std::ranges::find(candidates, nn::kBlank, &LabelCandidate::label);
    if (blank == candidates.end()) {
      merged->label = nn::kBlank;
      continue;
    }
    blank->probability += merged->probability;
    *merged = candidates[--frame.size];
    const auto remaining = candidates.first(frame.size);
    std::swap(remaining[0], *std::ranges::max_element(remaining, {}, &LabelCandidate::probability));
  }
  return max_run_weight;
}

}  // namespace ocrfast::decode
