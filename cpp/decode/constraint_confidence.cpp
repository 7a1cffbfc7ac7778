#include "decode/constraint_confidence.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>

#include "core/unicode.h"
#include "decode/constraints.h"
#include "decode/equivalent_characters.h"

namespace ocrfast::decode {
namespace {

bool have_same_shape(char32_t a, char32_t b) {
  const auto contains_both = [&](TextView characters) {
    return characters.find(a) != TextView::npos && characters.find(b) != TextView::npos;
  };
  return fold_char(a) == fold_char(b) || contains_both(U"0Oo") || contains_both(U"1lI|");
}

/// Returns the probability that `symbol` is right although the image favors `bin[0]`.
float compute_edit_probability(std::span<const lexicon::CharCandidate> bin, char32_t symbol,
                               const ConstraintConfidenceParams& params) {
  const auto chosen = std::ranges::find_if(bin, [&](const lexicon::CharCandidate& candidate) {
    return are_equivalent(candidate.character, symbol);
  });
  const float cost = chosen == bin.end() ? kConstrainedLatticeMargin : chosen->cost;
  if (cost == 0) return 1;
  const char32_t observed = bin[0].character;
  const float prior_odds = is_visible_symbol(observed) && !is_visible_symbol(symbol)
                               ? params.deletion_odds
                           : have_same_shape(observed, symbol) ? params.homoglyph_odds
                                                               : params.other_edit_odds;
  return 1 / (1 + prior_odds * std::exp(cost));
}

}  // namespace

std::vector<float> compute_constraint_factors(const lexicon::BinCandidates& original,
                                              const lexicon::BinCandidates& constrained,
                                              const ConstraintConfidenceParams& params) {
  std::vector<float> factors(original.size(), 1);
  std::optional<size_t> last_index;  // Of the last visible character.
  bool is_in_word = false;
  float pending_factor = 1;
  for (size_t i = 0; i < original.size(); ++i) {
    const char32_t symbol = constrained[i][0].character;
    const float factor = compute_edit_probability(original[i], symbol, params);
    if (is_visible_symbol(symbol)) {
      factors[i] = factor * pending_factor;
      last_index = i, is_in_word = true, pending_factor = 1;
      continue;
    }
    if (is_in_word) factors[*last_index] *= factor;
    if (symbol == U' ') is_in_word = false;
    if (!is_in_word) pending_factor *= factor;
  }
  if (last_index) factors[*last_index] *= pending_factor;
  for (float& factor : factors) factor = std::max(factor, params.min_factor);
  return factors;
}

void scale_confidences(std::span<const ConfusionBin> bins, std::span<const float> factors,
                       std::span<Word> words) {
  size_t bin_index = 0;
  for (Word& word : words) {
    for (Character& character : word.characters) {
      for (; bin_index < bins.size() && bins[bin_index].frame <= character.frame; ++bin_index) {
        character.confidence *= factors[bin_index];
        word.confidence *= factors[bin_index];
      }
    }
  }
}

}  // namespace ocrfast::decode
