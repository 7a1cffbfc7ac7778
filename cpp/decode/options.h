// The lexicon, constraints and calibration that decoding uses.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "decode/automaton.h"
#include "decode/confidence.h"
#include "decode/languages.h"
#include "lexicon/lexicon.h"

namespace ocrfast::decode {

struct LineLanguageParams {
  /// A shorter word, in characters, is in the lexicon by chance too often to be evidence.
  size_t min_word_length = 4;
  /// The maximum unigram cost, in nats, of a function word, which is evidence from three letters.
  float max_function_word_cost = 7;
  /// A line may be foreign if it has more than this many foreign words per clear lexicon word.
  float max_foreign_ratio = 0.5f;
  size_t min_word_count = 2;  ///< The words, or codes, that settle what a line is.
};

struct WordDecoderParams {
  /// A candidate that costs more than this many nats is neither chosen nor offered.
  float max_candidate_cost = 5.5f;

  // The weight of the lexicon's score relative to the image's cost:
  float user_lexicon_weight = 1;  ///< Also the upper bound for a language lexicon.
  /// Lower, because the encoder has already learned much of the language.
  float language_lexicon_weight = 0.45f;
  /// Added per unit of the line's mean error probability: a degraded image is weaker evidence.
  float weight_per_error_probability = 10;

  float max_clear_error_odds = 0.1f;  ///< Of a character that is evidence of the line's language.
  LineLanguageParams line_language{};

  size_t max_alternatives = 4;  ///< Per word.
  size_t max_joint_words = 3;   ///< Words with ambiguous spaces that are rescored together.

  /// If false, each character's confidence is its own posterior probability, and the calibration is
  /// not used. If true, the characters' confidences multiply to the word's.
  bool is_calibrated = true;
};

struct DecodeOptions {
  /// Resolves ambiguous characters. Null disables correction.
  std::shared_ptr<const lexicon::Lexicon> lexicon{};
  /// The lexicon covers a whole language, so it is not applied to lines in other languages.
  bool is_language_lexicon = false;
  std::u32string allowed_characters{};  ///< Sorted. Empty allows every character.
  /// If not null, it must accept each whole line, and the lexicon is not used.
  std::shared_ptr<const Automaton> automaton{};
  Calibration calibration = kUncalibrated;
  WordDecoderParams word_decoder{};
  LanguageHint language_hint{};

  bool is_constrained() const { return automaton || !allowed_characters.empty(); }
};

inline const DecodeOptions kDefaultDecodeOptions{};

}  // namespace ocrfast::decode
