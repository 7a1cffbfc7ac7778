#include "lexicon/confusions.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>
#include <utility>

namespace ocrfast::lexicon {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

void check_cost(const std::string& name, float cost) {
  if (!(cost >= 0 && cost < kInfinity)) {
    throw std::invalid_argument(name + " must be finite and not negative, not " +
                                std::to_string(cost));
  }
}

}  // namespace

Confusions::Confusions(std::vector<Confusion> confusions, DefaultEditCosts default_costs)
    : default_costs_(default_costs) {
  check_cost("substitution_cost", default_costs.substitution);
  check_cost("insertion_cost", default_costs.insertion);
  check_cost("deletion_cost", default_costs.deletion);
  check_cost("transposition_cost", default_costs.transposition);
  for (const Confusion& confusion : confusions) {
    check_cost("a confusion's cost", confusion.cost);
    const size_t max_length = std::max(confusion.observed.size(), confusion.intended.size());
    if (max_length == 0 || max_length > kMaxConfusionLength) {
      throw std::invalid_argument("the longer side of a confusion must have 1 to " +
                                  std::to_string(kMaxConfusionLength) + " characters, not " +
                                  std::to_string(max_length));
    }
  }
  std::stable_sort(confusions.begin(), confusions.end(),
                   [](const Confusion& a, const Confusion& b) { return a.cost < b.cost; });
  for (const Confusion& confusion : confusions)
    by_observed_[confusion.observed].push_back(confusion);
}

const std::vector<Confusion>& Confusions::find_by_observed(TextView observed) const {
  static const std::vector<Confusion> kNone;
  const auto found = by_observed_.find(Text(observed));
  return found == by_observed_.end() ? kNone : found->second;
}

ObservedWord::ObservedWord(const Confusions& confusions, TextView observed, char32_t wildcard)
    : confusions_(confusions),
      observed_(observed),
      wildcard_(wildcard),
      position_costs_(observed.size() + 1) {
  const DefaultEditCosts& default_costs = confusions.default_costs();
  const auto has_table_entry = [](const Confusion& confusion) {
    return confusion.intended.size() == 1 && confusion.intended[0] < kTableSize;
  };
  std::fill_n(deletion_costs_, kTableSize, default_costs.deletion);
  for (const Confusion& confusion : confusions.find_by_observed(U"")) {
    if (has_table_entry(confusion)) {
      float& cost = deletion_costs_[confusion.intended[0]];
      cost = std::min(cost, confusion.cost);
    } else {
      for (PositionCosts& position : position_costs_)
        position.other_confusions.push_back(&confusion);
    }
  }
  for (size_t end = 1; end <= observed.size(); ++end) {
    PositionCosts& position = position_costs_[end];
    const char32_t character = observed[end - 1];
    position.insertion = default_costs.insertion;
    std::fill_n(position.substitution, kTableSize,
                character == wildcard ? 0 : default_costs.substitution);
    if (character < kTableSize) position.substitution[character] = 0;
    for (size_t size = 1; size <= std::min(end, kMaxConfusionLength); ++size) {
      for (const Confusion& confusion :
           confusions.find_by_observed(observed.substr(end - size, size))) {
        if (size > 1 || !(confusion.intended.empty() || has_table_entry(confusion))) {
          position.other_confusions.push_back(&confusion);
          continue;
        }
        float& cost = confusion.intended.empty() ? position.insertion
                                                 : position.substitution[confusion.intended[0]];
        cost = std::min(cost, confusion.cost);
      }
    }
  }
}

float ObservedWord::compute_cost(TextView intended, float max_cost) {
  const DefaultEditCosts& default_costs = confusions_.default_costs();
  const size_t width = position_costs_.size();
  cost_matrix_.resize((intended.size() + 1) * width);
  const auto is_match = [&](size_t j, char32_t c) {
    return observed_[j] == c || observed_[j] == wildcard_;
  };
  size_t rows_over_limit = 0;
  for (size_t i = 0; i <= intended.size(); ++i) {
    float* row = cost_matrix_.data() + i * width;
    const char32_t c = i ? intended[i - 1] : 0;
    const float deletion_cost = c < kTableSize ? deletion_costs_[c] : default_costs.deletion;
    float row_min = kInfinity;
    for (size_t j = 0; j < width; ++j) {
      const PositionCosts& position = position_costs_[j];
      float best = j ? row[j - 1] + position.insertion : i ? kInfinity : 0;
      if (i) best = std::min(best, (row - width)[j] + deletion_cost);
      if (i && j) {
        const float substitution_cost = c < kTableSize       ? position.substitution[c]
                                        : is_match(j - 1, c) ? 0
                                                             : default_costs.substitution;
        best = std::min(best, (row - width)[j - 1] + substitution_cost);
        if (i > 1 && j > 1 && is_match(j - 2, c) && is_match(j - 1, intended[i - 2])) {
          best = std::min(best, (row - 2 * width)[j - 2] + default_costs.transposition);
        }
      }
      for (const Confusion* other : position.other_confusions) {
        const Text& suffix = other->intended;
        if (suffix.empty() || (suffix.back() == c && intended.substr(0, i).ends_with(suffix))) {
          best = std::min(best,
                          (row - suffix.size() * width)[j - other->observed.size()] + other->cost);
        }
      }
      row_min = std::min(row_min, row[j] = best);
    }
    // A confusion can skip at most kMaxConfusionLength - 1 rows.
    rows_over_limit = row_min > max_cost ? rows_over_limit + 1 : 0;
    if (rows_over_limit == kMaxConfusionLength) return kInfinity;
  }
  return cost_matrix_.back() <= max_cost ? cost_matrix_.back() : kInfinity;
}

}  // namespace ocrfast::lexicon
