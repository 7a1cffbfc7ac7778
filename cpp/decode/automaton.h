// The set of lines that a pattern or a list of choices accepts, and the search for the best one.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lexicon/rescoring.h"

namespace ocrfast::decode {

/// A nondeterministic finite automaton whose start is state 0. Safe to use from any thread.
class Automaton {
 public:
  /// Consumes one symbol from `low` to `high` (inclusive), or none if `high` is kEpsilon.
  struct Edge {
    uint32_t source;
    char32_t low, high;
    uint32_t target;
  };

  /// The symbol ranges that leave one state must not overlap. Throws std::invalid_argument if
  /// `state_count` is 0, or an edge or accepting state is out of range.
  Automaton(size_t state_count, const std::vector<Edge>& edges,
            std::span<const uint32_t> accepting_states);

  /// Builds a trie that accepts exactly the `choices` that `pattern`, unless it is null, accepts.
  /// Throws std::invalid_argument for U+0000.
  static Automaton from_choices(std::vector<std::u32string> choices,
                                const Automaton* pattern = nullptr);

  /// Returns the cheapest accepted path, as one symbol per bin, whose candidates cost at most
  /// `max_step_cost` each and `max_total_cost` in sum. Consecutive spaces match as one; leading and
  /// trailing spaces are ignored. A candidate may become an equivalent character at a negligible
  /// cost. Takes O(bins * states * candidates) time.
  std::optional<std::u32string> find_best_path(const lexicon::BinCandidates& bins,
                                               float max_step_cost, float max_total_cost) const;

  /// Returns whether exactly `path` is accepted, apart from its epsilons and extra spaces.
  bool accepts(std::u32string_view path) const;

 private:
  class Search;

  std::vector<Edge> edges_;             ///< By source state; epsilon edges first, then by range.
  std::vector<uint32_t> edge_offsets_;  ///< Per state, and one past the last, into `edges_`.
  std::vector<bool> is_accepting_;
};

}  // namespace ocrfast::decode
