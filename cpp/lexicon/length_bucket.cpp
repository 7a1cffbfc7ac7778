#include "lexicon/length_bucket.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <functional>
#include <utility>

#include "simd/isa.h"
#include "simd/kernels/edit_distance.h"

namespace ocrfast::lexicon {
namespace {

constexpr size_t kDedicatedClassCount = 36, kSharedClassCount = 12;

// Bitmaps are padded to 512 words, so a smaller bucket is faster to scan.
constexpr size_t kMinIndexedWordCount = 12;

size_t hash_folded(TextView word) {
  uint64_t hash = 0;
  for (char32_t c : word) hash = (hash + fold_char(c)) * 0x9E3779B97F4A7C15;
  return static_cast<size_t>(hash >> 32);
}

bool is_ascii(TextView word) {
  return std::all_of(word.begin(), word.end(), [](char32_t c) { return c < 0x80; });
}

bool are_equal_folded(TextView a, TextView b) {
  return std::equal(a.begin(), a.end(), b.begin(),
                    [](char32_t x, char32_t y) { return x == y || fold_char(x) == fold_char(y); });
}

}  // namespace

LengthBucket::LengthBucket(const char32_t* text, size_t word_length, std::span<const double> counts,
                           WordId first_id)
    : text_(text), word_length_(word_length), word_count_(counts.size()), first_id_(first_id) {
  build_hash_table(counts);
  if (word_count_ >= kMinIndexedWordCount) build_bitmap_index();
}

void LengthBucket::build_hash_table(std::span<const double> counts) {
  hash_table_.assign(std::bit_ceil(2 * word_count_ + 1), 0);
  const size_t mask = hash_table_.size() - 1;
  for (WordId id = first_id_; id < first_id_ + word_count_; ++id) {
    // Words that are equal after folding are stored consecutively, the most frequent first.
    if (id > first_id_ && are_equal_folded(word(id), word(id - 1))) continue;
    // Outside ASCII, a file that was saved with older case tables may violate that order.
    const bool may_be_duplicate = !is_ascii(word(id));
    size_t slot = hash_folded(word(id)) & mask;
    while (hash_table_[slot] &&
           !(may_be_duplicate && are_equal_folded(word(id), word(hash_table_[slot] - 1)))) {
      slot = (slot + 1) & mask;
    }
    if (!hash_table_[slot] || counts[id - first_id_] > counts[hash_table_[slot] - 1 - first_id_]) {
      hash_table_[slot] = id + 1;
    }
  }
}

std::optional<WordId> LengthBucket::find(TextView query) const {
  const size_t mask = hash_table_.size() - 1;
  for (size_t slot = hash_folded(query) & mask; hash_table_[slot]; slot = (slot + 1) & mask) {
    if (are_equal_folded(query, word(hash_table_[slot] - 1))) return hash_table_[slot] - 1;
  }
  return std::nullopt;
}

uint8_t LengthBucket::BitmapIndex::get_class(char32_t character) const {
  if (character < latin1_classes.size()) return latin1_classes[character];
  const auto found = other_classes.find(character);
  return found == other_classes.end() ? kNoClass : found->second;
}

void LengthBucket::build_bitmap_index() {
  std::array<size_t, 256> latin1_counts{};
  std::unordered_map<char32_t, size_t> other_counts;
  for (char32_t c : TextView(text_, word_count_ * word_length_)) {
    c = fold_char(c);
    ++(c < latin1_counts.size() ? latin1_counts[c] : other_counts[c]);
  }
  std::vector<std::pair<size_t, char32_t>> ranked;
  for (char32_t c = 0; c < latin1_counts.size(); ++c) {
    if (latin1_counts[c]) ranked.emplace_back(latin1_counts[c], c);
  }
  for (const auto& [character, count] : other_counts) ranked.emplace_back(count, character);
  std::sort(ranked.rbegin(), ranked.rend());

  BitmapIndex& index = bitmap_index_;
  index.class_count = std::min(ranked.size(), kDedicatedClassCount + kSharedClassCount);
  index.first_shared_class =
      ranked.size() > index.class_count ? kDedicatedClassCount : index.class_count;
  index.latin1_classes.fill(BitmapIndex::kNoClass);
  for (size_t rank = 0; rank < ranked.size(); ++rank) {
    const char32_t c = ranked[rank].second;
    (c < 256 ? index.latin1_classes[c] : index.other_classes[c]) = static_cast<uint8_t>(
        rank < index.first_shared_class ? rank : kDedicatedClassCount + rank % kSharedClassCount);
  }
  index.block_count = simd::round_up((word_count_ + 63) / 64, simd::kBitmapStep);
  index.bits.resize((word_length_ * index.class_count + 2) * index.block_count);
  std::fill(index.bits.begin(), index.bits.end() - index.block_count, 0);
  std::fill(index.bits.end() - index.block_count, index.bits.end(), ~uint64_t{0});
  for (size_t i = 0; i < word_count_; ++i) {
    for (size_t position = 0; position < word_length_; ++position) {
      const size_t row = position * index.class_count +
                         index.get_class(fold_char(text_[i * word_length_ + position]));
      index.bits[row * index.block_count + i / 64] |= uint64_t{1} << i % 64;
    }
  }
}

void LengthBucket::append_if_match(WordId id, const Query& query, int max_edits,
                                   std::vector<SearchHit>& hits) const {
  const int edits =
      count_edits(query.size(), word(id), max_edits,
                  [&](size_t position, char32_t c) { return query.accepts(position, c); });
  if (edits <= max_edits) hits.push_back({id, edits});
}

void LengthBucket::search_bitmaps(const Query& query, int max_edits,
                                  std::vector<SearchHit>& hits) const {
  const BitmapIndex& index = bitmap_index_;
  const uint64_t *no_words = index.get_bitmap(word_length_, 0),
                 *all_words = index.get_bitmap(word_length_, 1);
  const size_t shift_count = 2 * max_edits + 1;
  const int length = static_cast<int>(word_length_),
            length_difference = static_cast<int>(query.size()) - length;

  struct Scratch {
    std::vector<const uint64_t*> match_bitmaps;
    simd::Buffer<uint64_t> unions;
    std::vector<simd::MatchedBlock> matches;
  };
  thread_local Scratch thread_scratch;
  Scratch& scratch = thread_scratch;
  scratch.match_bitmaps.assign(word_length_ * shift_count, no_words);
  scratch.unions.resize(
      std::max(scratch.unions.size(), query.size() * shift_count * index.block_count));
  scratch.matches.resize(std::max(scratch.matches.size(), index.block_count));

  bool is_exact = true;
  uint64_t* next_union = scratch.unions.data();
  for (size_t query_position = 0; query_position < query.size(); ++query_position) {
    uint64_t class_mask = 0;
    for (char32_t c : query.choices(query_position)) {
      if (const uint8_t k = index.get_class(c); k != BitmapIndex::kNoClass)
        class_mask |= uint64_t{1} << k;
    }
    is_exact &= class_mask >> index.first_shared_class == 0;
    for (size_t column = 0; column < shift_count; ++column) {
      const size_t position = query_position + max_edits - column;  // Wraps if negative.
      // The automaton only visits diagonals close to its first and last ones.
      const int shift = static_cast<int>(column) - max_edits;
      if (position >= word_length_ ||
          std::abs(shift) + std::abs(length_difference - shift) > max_edits + 1)
        continue;
      const uint64_t*& row = scratch.match_bitmaps[position * shift_count + column];
      if (query.choices(query_position).empty()) row = all_words;
      for (uint64_t remaining_bits = class_mask; remaining_bits;
           remaining_bits &= remaining_bits - 1) {
        const uint64_t* class_bitmap = index.get_bitmap(position, std::countr_zero(remaining_bits));
        if (row != no_words)
          std::transform(row, row + index.block_count, class_bitmap, next_union, std::bit_or());
        row = row == no_words ? class_bitmap : next_union;
      }
      if (row == next_union) next_union += index.block_count;
    }
  }

  const size_t match_count = simd::get_kernels<simd::EditDistanceKernels>().search(
      {scratch.match_bitmaps.data(), length, length_difference, max_edits, index.block_count},
      scratch.matches.data());
  for (size_t m = 0; m < match_count; ++m) {
    const simd::MatchedBlock& match = scratch.matches[m];
    for (uint64_t remaining_bits = match.within[max_edits]; remaining_bits;
         remaining_bits &= remaining_bits - 1) {
      const int bit = std::countr_zero(remaining_bits);
      const size_t word_index = match.block_index * 64 + bit;
      if (word_index >= word_count_) return;
      const WordId id = first_id_ + static_cast<WordId>(word_index);
      if (!is_exact) {
        append_if_match(id, query, max_edits, hits);
        continue;
      }
      int edits = max_edits;
      for (int distance = 0; distance < max_edits; ++distance)
        edits -= match.within[distance] >> bit & 1;
      hits.push_back({id, edits});
    }
  }
}

void LengthBucket::search(const Query& query, int max_edits, std::vector<SearchHit>& hits) const {
  if (max_edits <= simd::kMaxSlicedEdits && word_count_ >= kMinIndexedWordCount) {
    return search_bitmaps(query, max_edits, hits);
  }
  for (WordId id = first_id_; id < first_id_ + word_count_; ++id)
    append_if_match(id, query, max_edits, hits);
}

}  // namespace ocrfast::lexicon
