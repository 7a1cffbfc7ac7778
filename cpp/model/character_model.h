// A character bigram model of Chinese, Japanese and Korean.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ocrfast::model {

/// The arrays of its file; see python/ocrfast/training/character_model.py.
struct CharacterModelData {
  std::vector<uint16_t> characters;  ///< Ascending. Index 0 stands for all others.
  std::vector<uint8_t> costs;        ///< [language][character]: the negative log probability.
  std::vector<uint8_t> categories;   ///< Per character, such as katakana or punctuation.
  /// [category][category]: the association of a pair that `successors` lacks.
  std::vector<int8_t> category_associations;
  /// Per character and one past the last, into the next two arrays.
  std::vector<uint32_t> successor_offsets;
  std::vector<uint16_t> successors;  ///< Character indices, ascending within a character's range.
  std::vector<int8_t> associations;  ///< Pointwise mutual information.
};

/// Immutable, so threads may share one. All values are in nats.
class CharacterModel {
 public:
  enum Language { kSimplifiedChinese, kTraditionalChinese, kJapanese, kKorean, kLanguageCount };

  /// Throws std::invalid_argument if the arrays are inconsistent.
  explicit CharacterModel(CharacterModelData data);

  /// Returns the index by which the other methods take a character.
  size_t find_index(char32_t character) const;

  float get_cost(int language, size_t index) const {
    return kNatsPerUnit * data_.costs[language * data_.characters.size() + index];
  }

  /// Returns the log of how much more often than by chance `second` follows `first`.
  float get_association(size_t first, size_t second) const;

 private:
  static constexpr float kNatsPerUnit = 0.125f;
  static constexpr size_t kCategoryCount = 8;

  CharacterModelData data_;
};

}  // namespace ocrfast::model
