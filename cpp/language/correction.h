// Post-correction of text from any OCR engine: a noisy-channel model, decoded by beam search.
#pragma once

#include <vector>

#include "language/change_filter.h"
#include "language/error_model.h"
#include "language/language_model.h"

namespace ocrfast::language {

/// Returns, in order, the changes that correct misrecognized, split and merged words. They preserve
/// case, line breaks, punctuation between words, addresses, paths, codes and quantities. Time and
/// memory are linear in the length of `text`. Cancellable.
std::vector<TextChange> find_corrections(const LanguageModel& model, const ErrorModel& error_model,
                                         TextView text);

}  // namespace ocrfast::language
