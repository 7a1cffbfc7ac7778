// The candidate characters of consecutive confusion network bins, and a path through them.
#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include "core/unicode.h"

namespace ocrfast::lexicon {

/// The candidate that emits no character.
constexpr char32_t kEpsilon = 0;

constexpr float kInfiniteCost = std::numeric_limits<float>::infinity();

struct CharCandidate {
  char32_t character;
  float cost;  ///< In nats, relative to the best candidate of the bin.
};

/// The candidates of each bin of a word, or of a few words with uncertain spaces between them.
class BinCandidates {
 public:
  /// `candidates` must not be empty, and must be in ascending order of cost.
  void add_bin(std::span<const CharCandidate> candidates) {
    candidates_.insert(candidates_.end(), candidates.begin(), candidates.end());
    end_offsets_.push_back(candidates_.size());
  }
  void clear() {
    candidates_.clear();
    end_offsets_.clear();
  }
  size_t size() const { return end_offsets_.size(); }
  std::span<const CharCandidate> operator[](size_t bin_index) const {
    const size_t begin = bin_index ? end_offsets_[bin_index - 1] : 0;
    return {candidates_.data() + begin, end_offsets_[bin_index] - begin};
  }

 private:
  std::vector<CharCandidate> candidates_;
  std::vector<size_t> end_offsets_;
};

/// One candidate from each bin.
struct TextHypothesis {
  Text characters;    ///< One per bin, including kEpsilon.
  float image_cost;   ///< The sum of the candidates' costs, in nats.
  float probability;  ///< Normalized over the hypotheses that were considered.
};

}  // namespace ocrfast::lexicon
