// Weighted edit distance in which each confusion, such as rn for m, has its own cost.
#pragma once

#include <cstddef>
#include <unordered_map>
#include <vector>

#include "core/unicode.h"

namespace ocrfast::lexicon {

constexpr size_t kMaxConfusionLength = 4;

/// OCR outputs `observed` for the true text `intended`. Either may be empty, and they may be equal.
struct Confusion {
  Text observed, intended;
  float cost;
};

/// The costs of the edits that no confusion covers, from the intended text to the observed text.
struct DefaultEditCosts {
  float substitution = 1, insertion = 1, deletion = 1, transposition = 1;
};

class Confusions {
 public:
  /// Throws std::invalid_argument if a cost is negative or not finite, or if the longer side of a
  /// confusion does not have 1 to kMaxConfusionLength characters.
  Confusions(std::vector<Confusion> confusions, DefaultEditCosts default_costs);

  const DefaultEditCosts& default_costs() const { return default_costs_; }

  /// Returns the confusions whose observed side is `observed`, in ascending order of cost.
  const std::vector<Confusion>& find_by_observed(TextView observed) const;

 private:
  std::unordered_map<Text, std::vector<Confusion>> by_observed_;
  DefaultEditCosts default_costs_;
};

/// An observed word, preprocessed for comparison with many intended words.
class ObservedWord {
 public:
  /// A wildcard that matches nothing, because it is not a Unicode code point.
  static constexpr char32_t kNoWildcard = 0x110000;

  /// `wildcard` matches any one character at no cost. `confusions` must outlive this object.
  ObservedWord(const Confusions& confusions, TextView observed, char32_t wildcard = kNoWildcard);

  /// Returns the minimum cost of editing `intended` into the observed word, or infinity if it
  /// exceeds `max_cost`.
  float compute_cost(TextView intended, float max_cost);

 private:
  /// Code points below this have their costs in lookup tables.
  static constexpr char32_t kTableSize = 128;

  /// The costs of the edits that end at one position of the observed word.
  struct PositionCosts {
    float insertion;
    float substitution[kTableSize];
    /// Multi-character confusions, and those whose intended character is outside the table.
    std::vector<const Confusion*> other_confusions;
  };

  const Confusions& confusions_;
  Text observed_;
  char32_t wildcard_;
  std::vector<PositionCosts> position_costs_;  ///< Index 0 is the empty prefix.
  float deletion_costs_[kTableSize];
  std::vector<float> cost_matrix_;
};

}  // namespace ocrfast::lexicon
