#include "lexicon/word_aligner.h"

namespace ocrfast::lexicon {

CharCandidate WordAligner::find_candidate(size_t bin_offset, char32_t character,
                                          bool ignore_case) const {
  const char32_t folded = fold_char(character);
  const bool is_exact = !ignore_case && !is_apostrophe(character);
  for (const CharCandidate& candidate : bins_[first_bin_ + bin_offset]) {
    if (candidate.cost > max_cost_) break;
    if (is_exact ? candidate.character == character : fold_char(candidate.character) == folded) {
      return candidate;
    }
  }
  return {kEpsilon, kInfiniteCost};
}

float WordAligner::compute_cost(TextView word, bool ignore_case) {
  if (word.size() > bin_count_) return kInfiniteCost;
  const size_t width = bin_count_ - word.size() + 1;
  cells_.assign((word.size() + 1) * width, {});
  cells_[0].cost = 0;
  for (size_t length = 0; length <= word.size(); ++length) {
    bool is_row_reachable = false;
    for (size_t epsilon_count = 0; epsilon_count < width; ++epsilon_count) {
      const size_t index = length * width + epsilon_count, bin_offset = length + epsilon_count;
      const float cost = cells_[index].cost;
      if (cost > max_cost_) continue;
      is_row_reachable = true;
      if (length < word.size()) {
        cells_[index + width].cost =
            cost + find_candidate(bin_offset, word[length], ignore_case).cost;
      }
      if (epsilon_count + 1 == width) continue;
      const float skip_cost = cost + find_candidate(bin_offset, kEpsilon).cost;
      if (skip_cost < cells_[index + 1].cost) cells_[index + 1] = {skip_cost, true};
    }
    if (!is_row_reachable) return kInfiniteCost;
  }
  return cells_.back().cost;
}

bool WordAligner::align_word(TextView word, TextHypothesis& hypothesis) {
  const float cost = compute_cost(word, false);
  if (cost > max_cost_) return false;
  hypothesis.image_cost += cost;
  const size_t width = bin_count_ - word.size() + 1;
  for (size_t bin_offset = bin_count_, length = word.size(); bin_offset-- > 0;) {
    const bool is_epsilon = cells_[length * width + bin_offset + 1 - length].ends_with_epsilon;
    hypothesis.characters[first_bin_ + bin_offset] =
        is_epsilon ? kEpsilon : find_candidate(bin_offset, word[--length]).character;
  }
  return true;
}

}  // namespace ocrfast::lexicon
