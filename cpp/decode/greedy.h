// Greedy (best path) CTC decoding.
#pragma once

#include <string_view>
#include <vector>

#include "core/words.h"
#include "decode/lattice.h"

namespace ocrfast::decode {

/// Takes the most probable class of each frame, merges repeats and drops blanks. Sets the text and
/// confidence of each word and the frame and confidence of each character, but no boxes.
std::vector<Word> decode_greedy(const Lattice& lattice, std::u32string_view alphabet);

}  // namespace ocrfast::decode
