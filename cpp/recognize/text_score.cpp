#include "recognize/text_score.h"

#include <string>

namespace ocrfast::recognize {

float compute_text_score(std::span<const Word> words) {
  float score = 0;
  for (const Word& word : words) {
    // An upside-down leader is recognized as a row of quotation marks.
    if (word.text.find(UR"(""""""")") != std::u32string::npos) continue;
    for (const Character& character : word.characters) {
      score += 1.5f * character.confidence * character.confidence - 0.5f;
    }
  }
  return score;
}

}  // namespace ocrfast::recognize
