// Assigns a frame to each character of a transcript.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "decode/lattice.h"
#include "recognize/normalization.h"

namespace ocrfast::teach {

/// The maximum number of characters in the transcript of one line.
constexpr size_t kMaxTranscriptLength = 1000;

struct ForcedAlignment {
  std::vector<int> frames;           ///< One per character, strictly increasing.
  std::vector<float> probabilities;  ///< The model's probability of each character at its frame.
  float score = 0;                   ///< Higher if the line shows the transcript more clearly.
};

/// Finds the most likely frames by dynamic programming. A character that the model cannot read, or
/// that its alphabet lacks, is assigned to foreground of its typical width between its neighbors.
/// Returns nothing if the line has too few frames.
///
/// `text` must not be empty, and must have single spaces between its words.
std::optional<ForcedAlignment> force_align(const decode::Lattice& lattice,
                                           const recognize::NormalizedLine& line,
                                           std::u32string_view alphabet, std::u32string_view text);

}  // namespace ocrfast::teach
