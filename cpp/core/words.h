// Recognized words and their characters.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/geometry.h"

namespace ocrfast {

struct Character {
  Box box{};
  float confidence = 1;
  float frame = 0;        ///< The position in its line, in encoder frames.
  int64_t sample_id = 0;  ///< The taught sample that it matched, or 0.
};

/// The inputs of the word confidence regression; see decode/confidence.cpp.
using ConfidenceFeatures = std::array<float, 10>;

struct Word {
  std::u32string text;
  std::vector<Character> characters;  ///< One per code point of `text`.
  Box box;
  float confidence = 1;
  std::u32string raw_text;  ///< The text before correction; empty if it equals `text`.
  std::vector<std::u32string> alternatives;
  ConfidenceFeatures confidence_features{};
  bool follows_bullet = false;  ///< It starts a list item whose bullet is not part of the text.
  /// From the top of the capitals to the baseline, in pixels; 0 if unknown.
  float text_height = 0;
  float descent = 0;  ///< Pixels from the baseline down to the bottom of the upright box.
  /// If absent, it is the corners of `box` under the line's rotation.
  std::optional<Polygon> polygon{};
};

size_t count_characters(std::span<const Word> words);

/// Calls `transform(Box&)` on the box of each word and character.
template <class Transform>
void transform_boxes(std::span<Word> words, Transform transform) {
  for (Word& word : words) {
    transform(word.box);
    for (Character& character : word.characters) transform(character.box);
  }
}

}  // namespace ocrfast
