// A word list with counts, and the approximate search that every kind of correction uses.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "core/unicode.h"
#include "lexicon/length_bucket.h"
#include "lexicon/query.h"

namespace ocrfast::lexicon {

constexpr size_t kMaxWordLength = 255;

/// Immutable and thread-safe. Word ids start at 0 and ascend with word length.
class Lexicon {
 public:
  /// Constructs from the stored form: `text` is the words concatenated in the order of
  /// compute_storage_order, and `bucket_sizes[n]` is the number of words of length n.
  /// Throws std::invalid_argument if the sizes are inconsistent or a count is out of range.
  Lexicon(Text text, std::span<const uint32_t> bucket_sizes, std::vector<double> counts);
  Lexicon(const Lexicon&) = delete;

  /// Returns the indices of `words`, sorted by length, folded spelling and descending count.
  /// Throws std::invalid_argument for a word longer than kMaxWordLength.
  static std::vector<uint32_t> compute_storage_order(std::span<const Text> words,
                                                     std::span<const double> counts);

  size_t size() const { return counts_.size(); }
  TextView word(WordId id) const { return buckets_[lengths_[id]].word(id); }
  double count(WordId id) const { return counts_[id]; }

  /// Returns the negative log of the word's relative frequency. A count of 0 is treated as 0.5.
  float compute_unigram_cost(WordId id) const {
    return log_total_count_ - std::log(counts_[id] > 0 ? static_cast<float>(counts_[id]) : 0.5f);
  }

  /// Returns the most frequent word that equals `word` after case folding.
  std::optional<WordId> find(TextView word) const {
    return word.size() < buckets_.size() ? buckets_[word.size()].find(word) : std::nullopt;
  }

  /// Appends every word within `max_edits` of `query`, ignoring case, in ascending order of id.
  /// An edit inserts, deletes or substitutes a character, or transposes two adjacent ones.
  ///
  /// Up to three edits, a bit-sliced kernel compares up to 512 words at once; above that, words are
  /// compared one at a time.
  void search(const Query& query, int max_edits, std::vector<SearchHit>& hits) const;

  const Text& text() const { return text_; }
  const std::vector<double>& counts() const { return counts_; }
  std::vector<uint32_t> get_bucket_sizes() const;

 private:
  Text text_;
  std::vector<double> counts_;
  std::vector<uint8_t> lengths_;
  std::deque<LengthBucket> buckets_;
  float log_total_count_;
};

/// Throws std::invalid_argument if `word` is longer than kMaxWordLength.
void check_word_length(TextView word);

}  // namespace ocrfast::lexicon
