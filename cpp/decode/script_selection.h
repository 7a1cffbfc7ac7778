// Gives each word one script and each line its languages, before the words are decoded.
//
// The encoder has one class for letters of the same shape, so its output is ambiguous between
// Latin, Cyrillic and Greek. It also proposes letters of every language, although a line has few.
#pragma once

#include "core/scripts.h"
#include "decode/confusion_network.h"
#include "decode/languages.h"
#include "lexicon/lexicon.h"

namespace ocrfast::decode {

/// All values are in nats. A token is a run of letters.
struct ScriptSelectionParams {
  // Added to the cost of a candidate:
  float other_script_cost = 7;       ///< A letter that its token's script lacks.
  float unit_symbol_cost = 1.5f;     ///< The same for a letter such as Ω in a Latin token.
  float other_language_cost = 3;     ///< A letter that the line's languages lack.
  float excluded_language_cost = 8;  ///< A letter that the caller's languages lack.
  float rare_symbol_cost = 1;        ///< A symbol that is not ASCII or common punctuation.

  /// The prior cost of a line whose Latin letters are not English.
  float language_cost = 1.5f;
  /// All languages within this cost of the best one count as the line's.
  float language_margin = 0.7f;
  /// A token is clear if its script is cheaper than the other by this margin.
  float min_clear_margin = 4;

  // The prior for the script of a token:
  float absent_script_cost = 4;  ///< Against a script that no clear token of the line has.
  float line_weight = 1.5f;      ///< For the script of the line.
  float neighbor_weight = 1;     ///< For that of the nearest clear token on each side.
  float attached_weight = 4;     ///< The same, if no space or hyphen separates them.
  float one_letter_weight = 1;   ///< For the line's script again, if the token is one letter.
  float code_weight = 5;         ///< For Latin, if the token resembles an identifier.
  float lexicon_weight = 6;      ///< For a script in which the caller's lexicon has the token.
};

struct ScriptContext {
  const Homoglyphs& homoglyphs;
  LanguageHint hint{};
  const lexicon::Lexicon* user_lexicon = nullptr;
  ScriptSelectionParams params{};
};

/// Replaces each candidate with its homoglyph in the script of its token, and raises the cost of
/// the letters that do not belong there. A bin's `observed` becomes its best candidate. A word that
/// is mostly kUnknownMarker loses its letters, and the marker is never an alternative.
void select_scripts(const ScriptContext& context, ConfusionNetwork& network);

/// Adds the homoglyphs of each candidate, at a slightly higher cost, for constraints to choose
/// from.
void add_homoglyph_candidates(const Homoglyphs& homoglyphs, lexicon::BinCandidates& bins);

/// Keeps only the first candidate of each shape in a bin, since the others are not errors.
void remove_homoglyph_candidates(const Homoglyphs& homoglyphs, lexicon::BinCandidates& bins);

}  // namespace ocrfast::decode
