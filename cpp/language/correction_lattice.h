// The lattice of possible corrections of a document.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "language/correction_candidates.h"
#include "language/document.h"
#include "language/token_costs.h"

namespace ocrfast::language {

constexpr size_t kMaxEdgeTokens = 5;

/// The tokens `first` to `last`, inclusive, which are kept or replaced together.
struct LatticeEdge {
  size_t first, last;
  const std::vector<CorrectionCandidate>* candidates;  ///< Null if the tokens cannot change.
  std::optional<Term> unchanged_term;                  ///< Empty if the tokens must change.
  bool is_hyphenated;  ///< The tokens are one word, hyphenated at a line break.
};

/// Every token has an edge of its own. Additional edges join the fragments of split words.
class CorrectionLattice {
 public:
  /// All arguments must outlive the lattice.
  CorrectionLattice(const LanguageModel& model, const ErrorModel& error_model,
                    const Document& document, const std::vector<TokenCosts>& token_costs);
  CorrectionLattice(const CorrectionLattice&) = delete;

  /// Returns the edges that start at a token.
  std::span<const LatticeEdge> get_edges(size_t first) const {
    return {edges_.data() + edge_offsets_[first], edges_.data() + edge_offsets_[first + 1]};
  }

 private:
  bool is_changeable_word(size_t index) const;
  bool can_join(size_t left, size_t right) const;
  const std::vector<CorrectionCandidate>* find_candidates(TextView text, bool is_rare,
                                                          float unigram_cost);
  void add_joined_edges(size_t first);
  void add_hyphenated_edge(size_t first);

  const LanguageModel& model_;
  const Document& document_;
  const std::vector<TokenCosts>& token_costs_;
  CandidateGenerator generator_;  ///< Owns the candidates that the edges point to.
  std::vector<LatticeEdge> edges_;
  std::vector<size_t> edge_offsets_;
};

}  // namespace ocrfast::language
