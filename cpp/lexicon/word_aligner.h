// Aligns a lexicon word to the bins of a confusion network.
#pragma once

#include <cstddef>
#include <vector>

#include "core/unicode.h"
#include "lexicon/bin_candidates.h"

namespace ocrfast::lexicon {

/// Finds the minimum-cost alignment of a word to the bins from `first_bin` to `last_bin` inclusive,
/// with kEpsilon in the unused bins. An alignment fails if it costs more than `max_cost`.
class WordAligner {
 public:
  WordAligner(const BinCandidates& bins, size_t first_bin, size_t last_bin, float max_cost)
      : bins_(bins),
        first_bin_(first_bin),
        bin_count_(last_bin - first_bin + 1),
        max_cost_(max_cost) {}

  /// Returns whether `word` aligns with some combination of uppercase and lowercase letters.
  bool can_align_ignoring_case(TextView word) { return compute_cost(word, true) <= max_cost_; }

  /// Writes `word` into `hypothesis` and adds its cost. Returns false if the alignment fails.
  bool align_word(TextView word, TextHypothesis& hypothesis);

 private:
  /// The best alignment of a prefix of the word with a given number of epsilons.
  struct Cell {
    float cost = kInfiniteCost;
    bool ends_with_epsilon = false;
  };

  float compute_cost(TextView word, bool ignore_case);
  CharCandidate find_candidate(size_t bin_offset, char32_t character,
                               bool ignore_case = false) const;

  const BinCandidates& bins_;
  size_t first_bin_, bin_count_;
  float max_cost_;
  std::vector<Cell> cells_;  ///< [prefix length][epsilon count].
};

}  // namespace ocrfast::lexicon
