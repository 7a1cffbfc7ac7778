// Scores how well a text matches the language of a lexicon.
#pragma once

#include <cstddef>

#include "core/unicode.h"
#include "lexicon/lexicon.h"

namespace ocrfast::lexicon {

/// What the rest of a line says about the words that are being scored.
enum class LineLanguage {
  kAssumed,  ///< The lexicon is the caller's own word list, so its words are always expected.
  kLexicon,  ///< The line is in the lexicon's language.
  kUnknown,  ///< The line has too few words to tell, as in a label or a name.
  kCodes,    ///< The line has several codes, and no more words than codes.
  kPossiblyForeign,  ///< The line has one foreign word, and little else.
  kForeign,          ///< The line is in another language.
};

/// The score of a text, in nats, and the counts by which two readings are compared. A part is a run
/// of letters and digits.
struct SpellingScore {
  float word_score = 0;  ///< The log-odds of its lexicon words against unknown words.
  float space_cost = 0;  ///< For spaces between letters, which keeps identifiers from being split.
  float shape_cost = 0;  ///< For irregular mixtures of cases, letters and digits, in any language.
  float code_cost = 0;   ///< For mixtures of capitals and digits, which are regular among codes.
  size_t unknown_part_count = 0;    ///< Parts that are neither lexicon words nor numbers.
  size_t code_count = 0;            ///< Parts that are codes or quantities.
  size_t short_quantity_count = 0;  ///< Quantities such as 40g, which may lack a space.
  size_t alphanumeric_count = 0, separator_count = 0;
  size_t non_ascii_letter_count = 0;
  bool has_address = false;  ///< An email address or a URL.

  float get_total() const { return word_score - space_cost - shape_cost - code_cost; }
};

SpellingScore compute_spelling_score(const Lexicon& lexicon, TextView text);

/// Returns the log-odds, in nats, for a `candidate` reading against the one that the image favors.
/// Codes, names and foreign words are valid too, so a candidate gains nothing by breaking them into
/// fragments, and gains less from a lexicon word where `language` makes one less probable.
float compute_spelling_gain(const SpellingScore& observed, const SpellingScore& candidate,
                            LineLanguage language);

/// Returns whether `lexicon` contains `token`, ignoring case, outer punctuation and a trailing 's.
bool contains_token(const Lexicon& lexicon, TextView token);

/// Returns the penalty, in nats, for a period at the end of `text` if `next_character` is
/// lowercase. A short `text` may be an abbreviation, and has no penalty.
float compute_period_cost(TextView text, char32_t next_character);

}  // namespace ocrfast::lexicon
