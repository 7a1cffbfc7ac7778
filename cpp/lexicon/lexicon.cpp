#include "lexicon/lexicon.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>

namespace ocrfast::lexicon {
namespace {

constexpr double kMaxCount = 1e30;  // Keeps the sum of the counts within the range of float.

void check_counts(std::span<const double> counts, size_t word_count) {
  if (counts.size() != word_count) {
    throw std::invalid_argument("counts has " + std::to_string(counts.size()) +
                                " elements, expected " + std::to_string(word_count));
  }
  for (const double count : counts) {
    if (!(count >= 0 && count <= kMaxCount)) {
      throw std::invalid_argument("a word's count must be a number from 0 to 1e30, not " +
                                  std::to_string(count));
    }
  }
}

/// Returns the number of words.
size_t validate_bucket_sizes(std::span<const uint32_t> bucket_sizes, size_t text_size) {
  if (bucket_sizes.size() > kMaxWordLength + 1) {
    throw std::invalid_argument("bucket_sizes has " + std::to_string(bucket_sizes.size()) +
                                " elements; the limit is " + std::to_string(kMaxWordLength + 1));
  }
  if (!bucket_sizes.empty() && bucket_sizes[0] > 1) {
    throw std::invalid_argument("bucket_sizes[0] must be 0 or 1, not " +
                                std::to_string(bucket_sizes[0]));
  }
  uint64_t word_count = 0, character_count = 0;
  for (size_t length = 0; length < bucket_sizes.size(); ++length) {
    word_count += bucket_sizes[length];
    character_count += uint64_t{bucket_sizes[length]} * length;
  }
  if (character_count != text_size) {
    throw std::invalid_argument("text has " + std::to_string(text_size) +
                                " characters, but bucket_sizes implies " +
                                std::to_string(character_count));
  }
  if (word_count >= INT32_MAX) {
    throw std::invalid_argument("the lexicon has " + std::to_string(word_count) +
                                " words; the limit is " + std::to_string(INT32_MAX - 1));
  }
  return static_cast<size_t>(word_count);
}

}  // namespace

void check_word_length(TextView word) {
  if (word.size() > kMaxWordLength) {
    throw std::invalid_argument("a word has " + std::to_string(word.size()) +
                                " characters; the limit is " + std::to_string(kMaxWordLength));
  }
}

Lexicon::Lexicon(Text text, std::span<const uint32_t> bucket_sizes, std::vector<double> counts)
    : text_(std::move(text)), counts_(std::move(counts)) {
  check_counts(counts_, validate_bucket_sizes(bucket_sizes, text_.size()));
  const char32_t* bucket_text = text_.data();
  for (size_t length = 0; length < bucket_sizes.size(); ++length) {
    const size_t first_id = lengths_.size(), word_count = bucket_sizes[length];
    buckets_.emplace_back(bucket_text, length, std::span(counts_).subspan(first_id, word_count),
                          static_cast<WordId>(first_id));
    lengths_.insert(lengths_.end(), word_count, static_cast<uint8_t>(length));
    bucket_text += word_count * length;
  }
  const double total_count = std::accumulate(counts_.begin(), counts_.end(), 0.0);
  log_total_count_ = static_cast<float>(std::log(total_count > 0 ? total_count : 1));
}

std::vector<uint32_t> Lexicon::compute_storage_order(std::span<const Text> words,
                                                     std::span<const double> counts) {
  check_counts(counts, words.size());
  std::vector<Text> keys;
  keys.reserve(words.size());
  for (const Text& word : words) {
    check_word_length(word);
    keys.push_back(static_cast<char32_t>(word.size()) + fold_text(word));
  }
  std::vector<uint32_t> order(words.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](uint32_t a, uint32_t b) {
    return std::tie(keys[a], counts[b], words[b]) < std::tie(keys[b], counts[a], words[a]);
  });
  return order;
}

void Lexicon::search(const Query& query, int max_edits, std::vector<SearchHit>& hits) const {
  if (max_edits < 0) {
    throw std::invalid_argument("max_edits must be at least 0, not " + std::to_string(max_edits));
  }
  const size_t max_difference = static_cast<size_t>(max_edits);
  const size_t min_length = query.size() - std::min(max_difference, query.size());
  const size_t end_length = std::min(query.size() + max_difference + 1, buckets_.size());
  for (size_t length = min_length; length < end_length; ++length) {
    buckets_[length].search(query, max_edits, hits);
  }
}

std::vector<uint32_t> Lexicon::get_bucket_sizes() const {
  std::vector<uint32_t> sizes;
  for (const LengthBucket& bucket : buckets_) sizes.push_back(static_cast<uint32_t>(bucket.size()));
  return sizes;
}

}  // namespace ocrfast::lexicon
