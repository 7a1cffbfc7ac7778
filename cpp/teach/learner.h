// The training schedule, which fits a model's exemplar memory to taught lines.
#pragma once

#include <cstddef>
#include <vector>

#include "model/model.h"
#include "teach/reference_lines.h"
#include "teach/step_runner.h"

namespace ocrfast::teach {

struct TrainingResult {
  model::Model model;
  std::vector<float> replay_priorities;      ///< Per line.
  std::vector<float> reference_max_cosines;  ///< A cache for the next call with `model`.
};

/// Trains a copy of `model`, which must have a key projection, on the lines from `first_new_index`
/// on. Earlier lines are replayed, and the recognition of the reference lines is preserved.
///
/// `reference_max_cosines` is empty, or comes from the result that holds `model`. The time depends
/// only on the number of new lines, and the result is identical on every ISA.
TrainingResult train_memory(model::Model model, std::vector<TrainingLine> lines,
                            size_t first_new_index, const ReferenceLines& reference_lines,
                            std::vector<float> reference_max_cosines);

}  // namespace ocrfast::teach
