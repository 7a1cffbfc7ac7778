// A measure of how much recognized output resembles text.
#pragma once

#include <span>

#include "core/words.h"

namespace ocrfast::recognize {

/// Returns the sum over characters of 1.5 * confidence^2 - 0.5: approximately the number of
/// characters that are certainly correct, minus those that are probably wrong.
float compute_text_score(std::span<const Word> words);

}  // namespace ocrfast::recognize
