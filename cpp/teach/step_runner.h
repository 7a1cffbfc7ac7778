// The three kinds of training step: on a new line, on a replayed line and on a reference line.
#pragma once

#include <cstdint>
#include <span>

#include "model/model.h"
#include "teach/aligned_sample.h"
#include "teach/exemplar_selection.h"
#include "teach/logit_gradient.h"
#include "teach/rng.h"

namespace ocrfast::teach {

/// A taught line and its training state.
struct TrainingLine {
  const AlignedSample* sample;
  int64_t sample_id;
  float replay_priority = 0;  ///< A moving average of its CTC loss per character.
};

/// Updates a model's memory one line at a time, and owns the buffers for that. In each method,
/// `rate_factor` scales the learning rates.
class StepRunner {
 public:
  /// `model` must outlive the runner, have a key projection, and have every character of the
  /// transcripts in its alphabet.
  StepRunner(model::Model& model, int64_t taught_line_count)
      : model_(model), taught_line_count_(taught_line_count) {}

  /// Trains on the line without augmentation, and sets its replay priority.
  void train_on_new_sample(TrainingLine& line, float rate_factor);

  /// Trains on a random variant of the line, and updates its replay priority. Returns the number of
  /// frames processed.
  int replay_sample(TrainingLine& line, float rate_factor, Rng& rng);

  /// Trains the memory to leave the encoder's output for `columns` unchanged. Returns the number of
  /// frames processed.
  int distill_reference_line(std::span<const uint8_t> columns, float rate_factor);

 private:
  void find_matches(std::span<const uint8_t> columns);

  /// Trains on `augmented_`, whose matches are in `activations_`. Returns the loss per character.
  float run_training_step(const TrainingLine& line, SampleUse sample_use, float rate_factor);

  model::Model& model_;
  int64_t taught_line_count_;
  AugmentedLine augmented_;
  model::LineActivations activations_;
  LogitGradient gradient_;
};

}  // namespace ocrfast::teach
