// Normalization of Early Modern English spelling.
#pragma once

#include "core/unicode.h"

namespace ocrfast::language {

/// Returns a key that is equal for historical spellings of a word, such as "vertue" and "uertu".
Text compute_spelling_key(TextView word);

}  // namespace ocrfast::language
