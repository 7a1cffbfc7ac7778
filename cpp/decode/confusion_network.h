// A line as a sequence of bins, each with a few alternative characters or epsilon (no character).
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "decode/lattice.h"
#include "lexicon/rescoring.h"

namespace ocrfast::decode {

struct ConfusionBin {
  float frame;            ///< The center of the bin.
  char32_t observed;      ///< The greedy path's character, or kEpsilon.
  float max_logit;        ///< The logit of `observed` at its best frame.
  int64_t sample_id = 0;  ///< The taught sample that supports `observed` most, or 0.
};

/// Has a bin for each character of the greedy path, and for each that the path may have missed.
struct ConfusionNetwork {
  std::vector<ConfusionBin> bins;
  lexicon::BinCandidates candidates;  ///< Per bin. Costs are relative to the greedy path.

  size_t size() const { return bins.size(); }
  void clear();

  /// Appends one bin. `bin_candidates` is not empty and is sorted by cost.
  void add_bin(const ConfusionBin& bin, std::span<const lexicon::CharCandidate> bin_candidates);

  /// Appends a bin whose only candidate is a space.
  void add_space(float frame, float max_logit);

  /// Appends the bins of a line. Label i + 1 of `lattice` is alphabet[i]. A run of more than
  /// `max_gap_frames` blanks between two characters separates words even without a space.
  void add_lattice(const Lattice& lattice, std::u32string_view alphabet,
                   std::optional<int> max_gap_frames = std::nullopt);
};

}  // namespace ocrfast::decode
