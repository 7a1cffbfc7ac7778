// Detects a transcript that does not belong to its line.
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/words.h"
#include "decode/lattice.h"
#include "nn/logits.h"
#include "teach/forced_alignment.h"

namespace ocrfast::teach {

/// One position at which the transcript and the recognized text differ.
struct Disagreement {
  size_t index;          ///< In the transcript.
  char32_t transcribed;  ///< 0 if the transcript omits `observed`.
  char32_t observed;     ///< 0 if nothing is recognized there.
  float probability;     ///< The model's probability of `transcribed`, or of no character.
  /// The frame's highest logit, scaled so that `LogitRange` spans 0 to 1. It is unbounded.
  float familiarity;
  float legibility;  ///< From 0 to 1; rises with the mean confidence of the adjacent characters.
};

/// The span of a transcript that disagrees most with the line.
struct TranscriptMismatch {
  size_t begin = 0, end = 0;  ///< Indices in the transcript; equal if it omits something.
  std::u32string observed;    ///< What the model recognizes there.
  /// Approximately the number of clearly legible characters that contradict the transcript.
  /// Low-confidence glyphs and untrained characters do not count, since they are to be taught.
  float score = 0;
  std::vector<Disagreement> disagreements{};  ///< Of the whole line, from left to right.
};

/// `words` is the greedy decoding of `lattice`, and `trained_alphabet` holds the characters that
/// the encoder was trained on.
TranscriptMismatch find_transcript_mismatch(const ForcedAlignment& alignment,
                                            const decode::Lattice& lattice,
                                            std::span<const Word> words,
                                            std::u32string_view trained_alphabet,
                                            const nn::LogitRange& logit_range,
                                            std::u32string_view text);

}  // namespace ocrfast::teach
