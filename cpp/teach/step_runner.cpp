#include "teach/step_runner.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "teach/adagrad.h"

namespace ocrfast::teach {
namespace {

constexpr float kMaxReplayPriority = 0.3f;

/// Applies while the head is off, and falls to 0 as it is enabled: with much text, each character
/// occurs among many real neighbors, which are better training data.
constexpr float kMaxShuffleProbability = 0.6f;

/// The exemplars must also work without the head, for a taught glyph on a line in another font.
constexpr float kHeadDropoutProbability = 0.15f;

/// Weakening the votes simulates the lower cosine of the same glyph on another line.
constexpr float kMaxVoteAttenuation = 0.15f;

}  // namespace

void StepRunner::train_on_new_sample(TrainingLine& line, float rate_factor) {
  const auto train_at_scale = [&](float x_scale) {
    line.sample->normalize(x_scale, augmented_);
    find_matches(augmented_.line.columns);
    activations_.matches.head_weight = model_.memory.data().max_head_weight;
    line.replay_priority = run_training_step(line, SampleUse::kNew, rate_factor);
  };
  train_at_scale(1);
  if (line.sample->is_condensed()) train_at_scale(line.sample->compute_x_scale());
}

int StepRunner::replay_sample(TrainingLine& line, float rate_factor, Rng& rng) {
  const float max_head_weight = model_.memory.data().max_head_weight;
  line.sample->augment({.shuffle_probability = kMaxShuffleProbability * (1 - max_head_weight)}, rng,
                       augmented_);
  find_matches(augmented_.line.columns);
  model::ExemplarMatches& matches = activations_.matches;
  matches.head_weight = rng.sample_uniform() < kHeadDropoutProbability ? 0 : max_head_weight;
  const float vote_gain = 1 - kMaxVoteAttenuation * rng.sample_uniform();
  for (auto& neighbor : matches.neighbors) neighbor.weight *= vote_gain;
  const float loss = run_training_step(line, SampleUse::kReplay, rate_factor);
  line.replay_priority = (line.replay_priority + loss) / 2;
  return activations_.logits.frame_count;
}

int StepRunner::distill_reference_line(std::span<const uint8_t> columns, float rate_factor) {
  find_matches(columns);
  gradient_.set_distillation_target(activations_.logits);
  model_.memory.apply_matches(activations_.matches, activations_.logits);
  gradient_.compute_distillation_gradient(activations_.logits);
  apply_gradients(gradient_.list_entries(), activations_.matches, rate_factor, model_.memory);
  return activations_.logits.frame_count;
}

void StepRunner::find_matches(std::span<const uint8_t> columns) {
  model::compute_logits(model_, columns, activations_, model::MemoryUse::kSearchOnly);
}

float StepRunner::run_training_step(const TrainingLine& line, SampleUse sample_use,
                                    float rate_factor) {
  model::ExemplarMatches& matches = activations_.matches;
  model_.memory.apply_matches(matches, activations_.logits);
  std::vector<int32_t> labels;
  for (char32_t character : augmented_.text) labels.push_back(model_.find_label(character));
  const double loss =
      gradient_.compute_ctc_loss(activations_.logits, augmented_, labels, line.sample->tolerance());
  if (!std::isfinite(loss)) return line.replay_priority;
  add_exemplars(gradient_, line.sample_id, sample_use, taught_line_count_, matches, model_.memory);
  apply_gradients(gradient_.list_entries(), matches, rate_factor, model_.memory);
  return std::clamp(static_cast<float>(loss) / static_cast<float>(labels.size()), 0.0f,
                    kMaxReplayPriority);
}

}  // namespace ocrfast::teach
