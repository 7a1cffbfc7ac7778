#include "decode/greedy.h"

#include <algorithm>
#include <cstddef>

namespace ocrfast::decode {

std::vector<Word> decode_greedy(const Lattice& lattice, std::u32string_view alphabet) {
  constexpr size_t kReservedCharsPerWord = 12, kReservedFramesPerWord = 12;
  std::vector<Word> words;
  words.reserve(static_cast<size_t>(lattice.frame_count()) / kReservedFramesPerWord + 1);
  bool is_in_word = false;
  for (int frame = 0; frame < lattice.frame_count();) {
    const int label = lattice[frame][0].label;
    float max_probability = 0, weight = 0, moment = 0;
    for (; frame < lattice.frame_count() && lattice[frame][0].label == label; ++frame) {
      const float probability = lattice[frame][0].probability;
      max_probability = std::max(max_probability, probability);
      weight += probability, moment += probability * static_cast<float>(frame);
    }
    if (label == nn::kBlank) continue;
    const char32_t character = alphabet[label - 1];
    if (character != U' ') {
      if (!is_in_word) words.emplace_back().characters.reserve(kReservedCharsPerWord);
      words.back().text += character;
      words.back().characters.push_back({.confidence = max_probability, .frame = moment / weight});
      words.back().confidence *= max_probability;
    }
    is_in_word = character != U' ';
  }
  return words;
}

}  // namespace ocrfast::decode
