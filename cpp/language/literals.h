// Detection of text that is not prose and must not be corrected.
#pragma once

#include <vector>

#include "core/unicode.h"
#include "language/document.h"

namespace ocrfast::language {

/// Whether a whitespace-delimited chunk is a URL, email address, path, identifier, code or number.
bool is_literal(TextView chunk);

/// Returns, per token, whether it is in a literal chunk, or is a number or unit of a quantity.
std::vector<bool> find_literal_tokens(const Document& document);

}  // namespace ocrfast::language
