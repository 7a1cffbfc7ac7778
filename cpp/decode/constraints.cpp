#include "decode/constraints.h"

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "decode/equivalent_characters.h"

namespace ocrfast::decode {
namespace {

using lexicon::BinCandidates;
using lexicon::CharCandidate;
using lexicon::kEpsilon;

// All costs are in nats.

/// A disallowed character is replaced by an allowed one up to this cost, and otherwise deleted.
constexpr float kMaxReplacementCost = 6.5f;

/// The automaton accepts a line only within these costs, per bin and in total.
constexpr float kMaxStepCost = 5.5f, kMaxLineCost = 14;

/// Alternatives within this cost of the chosen candidate are checked against the automaton. Each
/// check takes a pass over the line, so their number is limited; unchecked ones are kept.
constexpr float kAlternativeMargin = 5;
constexpr size_t kMaxCheckedAlternatives = 24;

static_assert(kConstrainedLatticeMargin == kMaxReplacementCost + kAlternativeMargin);

/// Appends a bin whose costs are relative to its first candidate.
void add_rebased_bin(std::vector<CharCandidate>& candidates, BinCandidates& bins) {
  const float first_cost = candidates[0].cost;
  for (CharCandidate& candidate : candidates) {
    candidate.cost = std::max(candidate.cost - first_cost, 0.0f);
  }
  bins.add_bin(candidates);
}

/// Returns `symbol` if it is allowed, or else an allowed equivalent, if there is one.
std::optional<char32_t> find_allowed_symbol(const DecodeOptions& options, char32_t symbol) {
  if (is_symbol_allowed(options, symbol)) return symbol;
  for (char32_t equivalent : get_equivalence_class(symbol)) {
    if (is_symbol_allowed(options, equivalent)) return equivalent;
  }
  return std::nullopt;
}

BinCandidates remove_disallowed(const DecodeOptions& options, const BinCandidates& bins) {
  BinCandidates result;
  std::vector<CharCandidate> candidates;
  for (size_t i = 0; i < bins.size(); ++i) {
    candidates.clear();
    const bool needs_replacement = !find_allowed_symbol(options, bins[i][0].character);
    for (const CharCandidate& candidate : bins[i]) {
      if (needs_replacement && candidate.cost > kMaxReplacementCost) break;
      const std::optional<char32_t> symbol = find_allowed_symbol(options, candidate.character);
      if (symbol &&
          std::ranges::find(candidates, *symbol, &CharCandidate::character) == candidates.end()) {
        candidates.push_back({*symbol, candidate.cost});
      }
    }
    if (needs_replacement &&
        std::ranges::find(candidates, kEpsilon, &CharCandidate::character) == candidates.end()) {
      candidates.push_back({kEpsilon, kMaxReplacementCost});
    }
    add_rebased_bin(candidates, result);
  }
  return result;
}

bool has_visible_symbol(const BinCandidates& bins) {
  for (size_t i = 0; i < bins.size(); ++i) {
    if (is_visible_symbol(bins[i][0].character)) return true;
  }
  return false;
}

/// Returns bins that start with the symbols of `path`, followed by the alternatives that the
/// automaton would accept as the only change to `path`.
BinCandidates restrict_to_path(const Automaton& automaton, const BinCandidates& bins,
                               std::u32string path) {
  BinCandidates result;
  std::vector<CharCandidate> candidates;
  size_t checked_count = 0;
  for (size_t i = 0; i < bins.size(); ++i) {
    const auto bin = bins[i];
    const auto source = std::ranges::find_if(bin, [&](const CharCandidate& candidate) {
      return are_equivalent(candidate.character, path[i]);
    });
    const CharCandidate chosen{path[i], source->cost};
    candidates.assign(1, chosen);
    for (const CharCandidate& other : bin) {
      if (other.character == chosen.character || other.cost < chosen.cost) continue;
      path[i] = other.character;
      if (other.cost > chosen.cost + kAlternativeMargin ||
          ++checked_count > kMaxCheckedAlternatives || automaton.accepts(path)) {
        candidates.push_back(other);
      }
    }
    path[i] = chosen.character;
    add_rebased_bin(candidates, result);
  }
  return result;
}

}  // namespace

bool is_symbol_allowed(const DecodeOptions& options, char32_t symbol) {
  return symbol == kEpsilon || symbol == U' ' || options.allowed_characters.empty() ||
         std::ranges::binary_search(options.allowed_characters, symbol);
}

bool apply_constraints(const DecodeOptions& options, BinCandidates& bins) {
  if (!options.allowed_characters.empty()) bins = remove_disallowed(options, bins);
  if (!options.automaton) return has_visible_symbol(bins);
  const auto path = options.automaton->find_best_path(bins, kMaxStepCost, kMaxLineCost);
  // The automaton may have selected a disallowed equivalent of an allowed character.
  const auto is_allowed = [&](char32_t symbol) { return is_symbol_allowed(options, symbol); };
  if (!path || !std::ranges::all_of(*path, is_allowed)) return false;
  bins = restrict_to_path(*options.automaton, bins, *path);
  return true;
}

}  // namespace ocrfast::decode
