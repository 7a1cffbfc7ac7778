// AdaGrad (Duchi et al., 2011), with one step size per exemplar and one per class of the head.
#pragma once

#include <vector>

#include "model/exemplar_memory.h"
#include "teach/logit_gradient.h"

namespace ocrfast::teach {

/// Updates the votes of the neighbors in `matches` and, if its head weight is positive, the head.
/// `rate_factor`, from 0 to 1, scales the learning rates.
void apply_gradients(std::vector<GradientEntry> entries, const model::ExemplarMatches& matches,
                     float rate_factor, model::ExemplarMemory& memory);

}  // namespace ocrfast::teach
