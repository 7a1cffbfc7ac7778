// Decides which frames of a training line become exemplars.
#pragma once

#include <cstdint>

#include "model/exemplar_memory.h"
#include "teach/logit_gradient.h"

namespace ocrfast::teach {

/// Whether a line is trained on for the first time, or replayed with augmentation.
enum class SampleUse { kNew, kReplay };

/// Adds the frames that are mispredicted or unlike every exemplar. Each new exemplar also becomes a
/// neighbor of its own frame in `matches`, so that the current step trains its votes.
///
/// `gradient` holds the line's CTC gradient. The exemplar budget grows with `taught_line_count`.
void add_exemplars(const LogitGradient& gradient, int64_t sample_id, SampleUse sample_use,
                   int64_t taught_line_count, model::ExemplarMatches& matches,
                   model::ExemplarMemory& memory);

}  // namespace ocrfast::teach
