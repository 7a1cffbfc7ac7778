// Bit-sliced edit distance from one query to many words of one length, with one bit per word.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ocrfast::simd {

constexpr int kMaxSlicedEdits = 3;

/// The size of a bitmap is a multiple of this many 64-bit blocks, which is the widest vector.
constexpr size_t kBitmapStep = 8;

struct EditSearchArgs {
  /// One bitmap for each word position p and each shift s in -max_edits..max_edits, in that order.
  /// It holds the words whose symbol p equals the query's symbol p + s, and is all zeros if p + s
  /// is out of range.
  const uint64_t* const* match_bitmaps;
  int word_length;
  int length_difference;  ///< Query length minus `word_length`, in -max_edits..max_edits.
  int max_edits;          ///< 0..kMaxSlicedEdits.
  size_t block_count;     ///< The size of each bitmap, in 64-bit blocks.
};

/// A block of 64 words, of which at least one is within `max_edits` of the query.
struct MatchedBlock {
  size_t block_index;
  uint64_t within[kMaxSlicedEdits + 1];  ///< within[n]: the words at a distance of at most n.
};

struct EditDistanceKernels {
  /// Fills `matches`, whose capacity is `block_count`, and returns the number written. The metric
  /// is the optimal string alignment distance: insertions, deletions, substitutions and
  /// transpositions.
  size_t (*search)(const EditSearchArgs&, MatchedBlock* matches);
};

}  // namespace ocrfast::simd
