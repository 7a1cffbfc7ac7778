// Decides which of the decoder's changes to apply. A wrong change is worse than a missed one.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "language/document.h"
#include "language/language_model.h"

namespace ocrfast::language {

/// One step of the most probable path: the tokens `first` to `last`, inclusive. Costs are in nats.
struct DecodedSpan {
  size_t first, last;
  bool can_change;
  float cost;            ///< Of the span on the path, given the words before it.
  Text replacement{};    ///< Empty if the span is kept.
  float log_odds = 0;    ///< For the replacement against the observed text, in context.
  float error_cost = 0;  ///< -log P(observed text | replacement).
};

/// Replaces the code points from `begin` to `end`, exclusive.
struct TextChange {
  size_t begin, end;
  Text replacement;
};

/// Costs are in nats, and are subtracted from the log-odds of a change.
struct ChangeFilterParams {
  /// Added to the log-odds where the local error rate is `reference_error_rate`.
  float bias = 4;

  // The local error rate counts the other changes within `error_window_radius` spans.
  size_t error_window_radius = 150;
  float reference_error_rate = 0.04f;
  float prior_span_count = 8;  ///< Pseudo-spans at the reference rate.
  float certain_log_odds = 6;  ///< A change with lower log-odds counts as a fraction of an error.
  float error_rate_weight = 4.5f;  ///< Per nat of the local rate over the reference rate.
  float min_log_rate_ratio = -1.6f, max_log_rate_ratio = 3;
  /// Below the minimum rate, only a confusion of similar shapes is still probable. The weight is
  /// per nat of the rate below that minimum and per nat of the error cost above
  /// `max_shape_error_cost`.
  float clean_text_edit_weight = 2, max_shape_error_cost = 5.5f;

  // A word's language score is the log-odds for the model's language against any other, in which a
  // word costs `foreign_word_cost` plus `foreign_char_cost` per character. The score of a context
  // is the mean over a phrase or over a passage, whichever is lower.
  float foreign_word_cost = 2.5f, foreign_char_cost = 2.4f;
  float max_word_language_score = 6;              ///< Also limits negative scores.
  size_t phrase_radius = 6, passage_radius = 40;  ///< In spans.
  float typical_language_score = 1.5f;
  float language_weight = 4;  ///< Per nat of a context's score below the typical one.
  /// Nothing changes in a passage with a lower score and at least `min_passage_word_count` words.
  float min_passage_language_score = -0.3f;
  size_t min_passage_word_count = 3;

  // The observed text is plausible as it is:
  float lexicon_word_cost = 2.5f;
  float derived_word_cost = 9;   ///< A lexicon word with an affix, such as bleedings.
  float elided_word_cost = 20;   ///< The same with an apostrophe, such as pass'd.
  float repeated_word_cost = 6;  ///< An unknown word that occurs again in the document.
  float accented_word_cost = 4;
  float name_cost = 2;              ///< An unknown name, replaced by a rare word.
  float heading_word_cost = 4;      ///< An uppercase word next to another one.
  float acronym_cost = 7;           ///< Any other uppercase word.
  float mixed_case_term_cost = 12;  ///< Such as cDNA, CPUs or McKean.
  float numbered_label_cost = 10;   ///< Such as x1.
  float abbreviation_cost = 4;      ///< A short word before a period.

  // The change is a matter of spelling convention or grammar rather than of recognition:
  float compound_split_cost = 4;  ///< Into words that are not function words.
  float join_cost = 5;            ///< Only spaces are removed.
  float hyphen_removal_cost = 12;
  float initial_removal_cost = 4;  ///< As from rvalue or ptrace.
  float ending_cost = 3;           ///< Only the last two letters differ.

  float short_word_cost = -2;  ///< The context of a short word gives less evidence.
  /// Per nat of the replacement's unigram cost above `max_common_word_cost`.
  float rare_replacement_weight = 0.5f;
  float max_common_word_cost = 8, max_function_word_cost = 7, max_stem_cost = 16;
  /// Per nat of the error cost above that of one arbitrary edit.
  float extra_error_weight = 0.2f, max_single_edit_cost = 8.5f;
};

/// Returns the replacements of `spans` that are probable enough, in order.
std::vector<TextChange> filter_changes(const LanguageModel& model, const Document& document,
                                       std::span<const DecodedSpan> spans,
                                       const ChangeFilterParams& params = {});

}  // namespace ocrfast::language
