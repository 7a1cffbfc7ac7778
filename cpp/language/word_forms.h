// Recognizes spellings that are plausible although the lexicon lacks them.
#pragma once

#include "core/unicode.h"
#include "lexicon/lexicon.h"

namespace ocrfast::language {

/// Whether `word` is an English prefix or suffix on a lexicon word whose unigram cost, in nats, is
/// below `max_stem_cost`.
bool is_derived_word(const lexicon::Lexicon& lexicon, TextView word, float max_stem_cost);

/// Whether `word` mixes cases as terms and names do: cDNA, CPUs, recA, SysInt, McKean or M'Carthy.
bool is_mixed_case_term(TextView word);

}  // namespace ocrfast::language
