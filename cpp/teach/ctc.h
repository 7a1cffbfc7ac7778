// The CTC loss (Graves et al., 2006), with each label restricted to a window of frames.
#pragma once

#include <cstdint>
#include <span>

namespace ocrfast::teach {

/// Overwrites `probabilities` (`class_count` values per frame; class 0 is the blank) with the
/// gradient of the loss with respect to the logits, and returns the loss.
///
/// Label i may be emitted only from frame windows[2i] to windows[2i + 1], inclusive. Narrow windows
/// keep training from stalling, and make the emitting frames coincide with the characters.
/// If no path satisfies the windows, the gradient is zero and the loss is infinite.
/// Throws std::invalid_argument if the sizes are inconsistent or a label is out of range.
double compute_ctc_gradient(std::span<float> probabilities, int class_count,
                            std::span<const int32_t> labels, std::span<const int32_t> windows);

}  // namespace ocrfast::teach
