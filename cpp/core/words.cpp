#include "core/words.h"

namespace ocrfast {

size_t count_characters(std::span<const Word> words) {
  size_t count = 0;
  for (const Word& word : words) count += word.characters.size();
  return count;
}

}  // namespace ocrfast
