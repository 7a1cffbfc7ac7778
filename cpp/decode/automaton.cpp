#include "decode/automaton.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string_view>
#include <tuple>

#include "core/cancellation.h"
#include "decode/equivalent_characters.h"

namespace ocrfast::decode {

using lexicon::BinCandidates;
using lexicon::CharCandidate;
using lexicon::kEpsilon;

/// In nats. It only breaks the tie in favor of the character that is printed.
constexpr float kEquivalentCharacterCost = 1e-3f;

Automaton::Automaton(size_t state_count, const std::vector<Edge>& edges,
                     std::span<const uint32_t> accepting_states)
    : edges_(edges.size()), edge_offsets_(state_count + 1), is_accepting_(state_count) {
  const auto validate_state = [&](size_t state) {
    if (state < state_count) return state;
    throw std::invalid_argument("state " + std::to_string(state) +
                                " is out of range for state_count " + std::to_string(state_count));
  };
  validate_state(0);
  for (const Edge& edge : edges) {
    validate_state(edge.target);
    ++edge_offsets_[validate_state(edge.source)];
  }
  // A counting sort by source state, because a long list of choices has millions of edges.
  std::partial_sum(edge_offsets_.begin(), edge_offsets_.end(), edge_offsets_.begin());
  for (const Edge& edge : edges) edges_[--edge_offsets_[edge.source]] = edge;
  for (size_t state = 0; state < state_count; ++state) {
    std::sort(edges_.begin() + edge_offsets_[state], edges_.begin() + edge_offsets_[state + 1],
              [](const Edge& a, const Edge& b) {
                return std::tie(a.high, a.target) < std::tie(b.high, b.target);
              });
  }
  for (uint32_t state : accepting_states) is_accepting_[validate_state(state)] = true;
}

Automaton Automaton::from_choices(std::vector<std::u32string> choices, const Automaton* pattern) {
  if (pattern)
    std::erase_if(choices, [&](const auto& choice) { return !pattern->accepts(choice); });
  std::sort(choices.begin(), choices.end());
  std::vector<Edge> edges;
  std::vector<uint32_t> accepting_states;
  std::vector<uint32_t> path{0};  // The states along the previous choice.
  std::u32string_view previous;
  for (const std::u32string& choice : choices) {
    const auto suffix =
        std::mismatch(choice.begin(), choice.end(), previous.begin(), previous.end()).first;
    path.resize(suffix - choice.begin() + 1);
    for (auto symbol = suffix; symbol != choice.end(); ++symbol) {
      if (*symbol == kEpsilon) throw std::invalid_argument("choices contains a null character");
      edges.push_back({path.back(), *symbol, *symbol, static_cast<uint32_t>(edges.size() + 1)});
      path.push_back(edges.back().target);
    }
    accepting_states.push_back(path.back());
    previous = choice;
  }
  const size_t state_count = edges.size() + 1;
  return Automaton(state_count, edges, accepting_states);
}

/// The Viterbi algorithm, restricted to the paths that are within the cost limits.
class Automaton::Search {
 public:
  Search(const Automaton& automaton, float max_step_cost, float max_total_cost)
      : automaton_(automaton), max_step_cost_(max_step_cost), max_total_cost_(max_total_cost) {
    thread_local std::vector<uint8_t> visited_modes;
    visited_modes.resize(std::max(visited_modes.size(), automaton.is_accepting_.size()));
    visited_modes_ = visited_modes.data();
    extensions_.push_back({0, kBeforeWord, 0, 0});
    merge_extensions();
  }

  void consume_bin(size_t bin_index, std::span<const CharCandidate> candidates) {
    for (const Path& path : paths_) {
      for (const CharCandidate& candidate : candidates) {
        if (candidate.cost > max_step_cost_ || path.cost + candidate.cost > max_total_cost_) break;
        consume_symbol(path, bin_index, candidate, &candidate != candidates.data());
        const float cost = candidate.cost + kEquivalentCharacterCost;
        if (path.cost + cost > max_total_cost_) continue;
        for (char32_t equivalent : get_equivalence_class(candidate.character)) {
          if (equivalent != candidate.character)
            consume_symbol(path, bin_index, {equivalent, cost}, true);
        }
      }
    }
    merge_extensions();
  }

  std::optional<std::u32string> trace_best_path(const BinCandidates& bins) const {
    for (const Path& path : paths_) {
      if (path.mode == kBeforeWord || !automaton_.is_accepting_[path.state]) continue;
      std::u32string symbols;
      for (size_t i = 0; i < bins.size(); ++i) symbols += bins[i][0].character;
      for (size_t i = path.last_edit; i; i = edits_[i].previous_edit) {
        symbols[edits_[i].bin_index] = edits_[i].symbol;
      }
      return symbols;
    }
    return std::nullopt;
  }

 private:
  enum Mode : uint8_t { kBeforeWord = 1, kInWord = 2, kEnded = 4 };

  struct Path {
    uint32_t state;
    Mode mode;
    float cost;
    size_t last_edit;  ///< An index into `edits_`; 0 if the path has no edit.
  };
  /// The choice of a candidate other than the bin's first.
  struct Edit {
    size_t bin_index;
    char32_t symbol;
    size_t previous_edit;
  };

  std::span<const Edge> get_edges(uint32_t state) const {
    const Edge* edges = automaton_.edges_.data();
    return {edges + automaton_.edge_offsets_[state], edges + automaton_.edge_offsets_[state + 1]};
  }

  void consume_symbol(const Path& path, size_t bin_index, CharCandidate candidate, bool is_edit) {
    const char32_t symbol = candidate.character;
    const auto extend_path = [&](uint32_t state, Mode mode) {
      size_t last_edit = path.last_edit;
      if (is_edit) {
        edits_.push_back({bin_index, symbol, last_edit});
        last_edit = edits_.size() - 1;
      }
      extensions_.push_back({state, mode, path.cost + candidate.cost, last_edit});
    };
    const bool is_space = symbol == U' ';
    if (symbol == kEpsilon || (is_space && path.mode != kInWord)) {
      extend_path(path.state, path.mode);
    } else if (path.mode != kEnded) {
      if (is_space && automaton_.is_accepting_[path.state]) extend_path(path.state, kEnded);
      const auto edges = get_edges(path.state);
      const auto edge = std::partition_point(
          edges.begin(), edges.end(), [&](const Edge& other) { return other.high < symbol; });
      if (edge != edges.end() && edge->low <= symbol) {
        extend_path(edge->target, is_space ? kBeforeWord : kInWord);
      }
    }
  }

  /// Replaces `paths_` with the cheapest extension per state and mode, after the epsilon closure.
  /// The paths are in ascending order of cost.
  void merge_extensions() {
    std::sort(extensions_.begin(), extensions_.end(), [](const Path& a, const Path& b) {
      return std::tie(a.cost, a.last_edit, a.state, a.mode) <
             std::tie(b.cost, b.last_edit, b.state, b.mode);
    });
    paths_.clear();
    const auto visit_state = [&](Path path, uint32_t state) {
      if (visited_modes_[state] & path.mode) return;
      path.state = state;
      paths_.push_back(path);
      visited_modes_[state] |= path.mode;
    };
    for (const Path& extension : extensions_) {
      size_t next = paths_.size();
      for (visit_state(extension, extension.state); next < paths_.size(); ++next) {
        for (const Edge& edge : get_edges(paths_[next].state)) {
          if (edge.high != kEpsilon) break;
          visit_state(extension, edge.target);
        }
      }
    }
    for (const Path& path : paths_) visited_modes_[path.state] = 0;
    extensions_.clear();
  }

  const Automaton& automaton_;
  float max_step_cost_, max_total_cost_;
  uint8_t* visited_modes_;  ///< A bit mask of modes per state; all 0 between bins.
  std::vector<Path> paths_, extensions_;
  std::vector<Edit> edits_{Edit{}};
};

std::optional<std::u32string> Automaton::find_best_path(const BinCandidates& bins,
                                                        float max_step_cost,
                                                        float max_total_cost) const {
  Search search(*this, max_step_cost, max_total_cost);
  for (size_t i = 0; i < bins.size(); ++i) {
    throw_if_cancelled(i, 64);
    search.consume_bin(i, bins[i]);
  }
  return search.trace_best_path(bins);
}

bool Automaton::accepts(std::u32string_view path) const {
  throw_if_cancelled();
  BinCandidates bins;
  for (char32_t symbol : path) {
    const CharCandidate candidate{symbol, 0};
    if (symbol != kEpsilon) bins.add_bin({&candidate, 1});
  }
  return find_best_path(bins, 0, 0).has_value();
}

}  // namespace ocrfast::decode
