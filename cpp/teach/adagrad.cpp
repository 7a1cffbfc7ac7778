#include "teach/adagrad.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace ocrfast::teach {
namespace {

constexpr float kVoteLearningRate = 4, kHeadLearningRate = 6;

/// Added to the squared gradient sums, which bounds the first steps.
constexpr float kVoteEpsilon = 0.3f, kHeadEpsilon = 1;

/// Scales the gradient of the head's bias relative to that of its weights.
constexpr float kBiasInput = 0.1f;

/// Returns, per frame, its key scaled to unit length, followed by kBiasInput.
std::vector<float> compute_head_inputs(const nn::FeatureMap& keys) {
  const size_t key_size = keys.channels();
  std::vector<float> inputs(keys.width() * (key_size + 1));
  for (int frame = 0; frame < keys.width(); ++frame) {
    const uint8_t* key = keys.at(frame);
    int32_t squared_norm = 1;
    for (size_t i = 0; i < key_size; ++i) {
      squared_norm += (key[i] - nn::kEmbeddingZero) * (key[i] - nn::kEmbeddingZero);
    }
    const float gain = 1 / std::sqrt(static_cast<float>(squared_norm));
    float* input = &inputs[frame * (key_size + 1)];
    for (size_t i = 0; i < key_size; ++i) {
      input[i] = static_cast<float>(key[i] - nn::kEmbeddingZero) * gain;
    }
    input[key_size] = kBiasInput;
  }
  return inputs;
}

void apply_vote_gradients(std::span<const GradientEntry> entries,
                          const model::ExemplarMatches& matches, float rate_factor,
                          model::ExemplarMemory& memory) {
  const std::span<float> squared_sums = memory.vote_squared_gradient_sums();
  for (const auto [frame, label, value] : entries) {
    for (const auto [exemplar_index, weight] : matches.get_neighbors(frame)) {
      squared_sums[exemplar_index] += weight * value * weight * value;
    }
  }
  for (const auto [frame, label, value] : entries) {
    for (const auto [exemplar_index, weight] : matches.get_neighbors(frame)) {
      const float step_size =
          rate_factor * kVoteLearningRate / std::sqrt(kVoteEpsilon + squared_sums[exemplar_index]);
      memory.add_vote(exemplar_index, label, -step_size * weight * value);
    }
  }
}

/// Sorts `entries` by label.
void apply_head_gradients(std::span<GradientEntry> entries, const model::ExemplarMatches& matches,
                          float rate_factor, model::ExemplarMemory& memory) {
  const size_t row_size = memory.key_projection().key_size() + 1;
  const std::vector<float> inputs = compute_head_inputs(matches.keys);
  std::vector<float> gradient(row_size);
  std::ranges::stable_sort(entries, {}, &GradientEntry::label);
  for (size_t index = 0; index < entries.size();) {
    const int label = entries[index].label;
    std::ranges::fill(gradient, 0.0f);
    for (; index < entries.size() && entries[index].label == label; ++index) {
      const float* input = &inputs[entries[index].frame * row_size];
      const float value = entries[index].value;
      for (size_t i = 0; i < row_size; ++i) gradient[i] += value * input[i];
    }
    float& squared_sum = memory.head_squared_gradient_sums()[label];
    squared_sum += std::inner_product(gradient.begin(), gradient.end(), gradient.begin(), 0.0f);
    const float step_size = rate_factor * matches.head_weight * kHeadLearningRate /
                            std::sqrt(kHeadEpsilon + squared_sum);
    memory.update_head(label, gradient, step_size);
  }
}

}  // namespace

void apply_gradients(std::vector<GradientEntry> entries, const model::ExemplarMatches& matches,
                     float rate_factor, model::ExemplarMemory& memory) {
  apply_vote_gradients(entries, matches, rate_factor, memory);
  if (matches.head_weight > 0) apply_head_gradients(entries, matches, rate_factor, memory);
}

}  // namespace ocrfast::teach
