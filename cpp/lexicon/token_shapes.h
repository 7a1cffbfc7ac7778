// Recognizes tokens that are valid without being words: quantities, codes and identifiers.
#pragma once

#include "core/unicode.h"
#include "lexicon/lexicon.h"

namespace ocrfast::lexicon {

/// Whether `text` is a unit symbol, with or without an SI prefix, or another suffix of a number,
/// such as bn, pm or th. Case is significant, except that the whole text may be uppercase.
bool is_unit(TextView text);

/// Whether `part` is a run of digits followed by a unit, such as 5mg.
bool is_quantity(TextView part);

/// Whether `part` consists of ASCII capitals and digits, and has both.
bool is_uppercase_code(TextView part);

/// Whether `part` is two or more lexicon words in camel case, such as getSize or WordNet.
bool is_camel_case_compound(const Lexicon& lexicon, TextView part);

}  // namespace ocrfast::lexicon
