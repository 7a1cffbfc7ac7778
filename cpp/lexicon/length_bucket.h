// The words of one length, with a hash table for exact search and bitmaps for approximate search.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/unicode.h"
#include "lexicon/query.h"
#include "simd/aligned.h"

namespace ocrfast::lexicon {

using WordId = uint32_t;

struct SearchHit {
  WordId word;
  int edits;
};

/// Immutable and thread-safe.
class LengthBucket {
 public:
  /// `text` holds one word of `word_length` characters per element of `counts`, and must outlive
  /// this object. The ids of the words start at `first_id`.
  LengthBucket(const char32_t* text, size_t word_length, std::span<const double> counts,
               WordId first_id);

  size_t size() const { return word_count_; }
  TextView word(WordId id) const { return {text_ + (id - first_id_) * word_length_, word_length_}; }

  /// Returns the most frequent word that equals `query` after case folding. `query` must have this
  /// bucket's word length.
  std::optional<WordId> find(TextView query) const;

  /// Appends the words within `max_edits`, which must be at least the difference in length.
  void search(const Query& query, int max_edits, std::vector<SearchHit>& hits) const;

 private:
  /// For each position and character class, a bitmap of the words that have that class there.
  /// Each frequent character has its own class. In a large alphabet, rare ones share classes.
  struct BitmapIndex {
    static constexpr uint8_t kNoClass = 255;
    std::array<uint8_t, 256> latin1_classes;
    std::unordered_map<char32_t, uint8_t> other_classes;
    size_t class_count = 0, first_shared_class = 0;
    size_t block_count = 0;  ///< The number of 64-bit blocks per bitmap.
    /// [position][class][block], followed by an all-zeros bitmap and an all-ones bitmap.
    simd::Buffer<uint64_t> bits;

    uint8_t get_class(char32_t character) const;
    const uint64_t* get_bitmap(size_t position, size_t character_class) const {
      return bits.data() + (position * class_count + character_class) * block_count;
    }
  };

  void build_hash_table(std::span<const double> counts);
  void build_bitmap_index();
  void search_bitmaps(const Query& query, int max_edits, std::vector<SearchHit>& hits) const;
  void append_if_match(WordId id, const Query& query, int max_edits,
                       std::vector<SearchHit>& hits) const;

  const char32_t* text_;
  size_t word_length_, word_count_;
  WordId first_id_;
  std::vector<WordId> hash_table_;  ///< Open addressing. A slot holds id + 1, or 0 if it is empty.
  BitmapIndex bitmap_index_;
};

}  // namespace ocrfast::lexicon
