#include "language/correction_lattice.h"

#include <algorithm>

#include "core/cancellation.h"

namespace ocrfast::language {
namespace {

constexpr TextView kHyphens = U"-‐¬\u00AD";

}  // namespace

CorrectionLattice::CorrectionLattice(const LanguageModel& model, const ErrorModel& error_model,
                                     const Document& document,
                                     const std::vector<TokenCosts>& token_costs)
    : model_(model),
      document_(document),
      token_costs_(token_costs),
      generator_(model, error_model) {
  for (size_t i = 0; i < document.tokens.size(); ++i) {
    throw_if_cancelled();
    edge_offsets_.push_back(edges_.size());
    const TokenCosts& costs = token_costs[i];
    edges_.push_back({i, i, nullptr, costs.term, false});
    if (!costs.can_change) continue;
    edges_.back().candidates =
        find_candidates(document.get_token_text(i), costs.is_rare(), costs.unigram_cost);
    add_hyphenated_edge(i);
    add_joined_edges(i);
  }
  edge_offsets_.push_back(edges_.size());
}

bool CorrectionLattice::is_changeable_word(size_t index) const {
  return index < document_.tokens.size() && document_.tokens[index].is_word() &&
         token_costs_[index].can_change;
}

const std::vector<CorrectionCandidate>* CorrectionLattice::find_candidates(TextView text,
                                                                           bool is_rare,
                                                                           float unigram_cost) {
  const int max_edits = is_rare && text.size() > 2 ? 2 : 1;
  return &generator_.find_candidates(text, max_edits, unigram_cost);
}

/// Whether the separator of two adjacent words allows them to be fragments of one word.
bool CorrectionLattice::can_join(size_t left, size_t right) const {
  if (!token_costs_[right].can_change) return false;
  const TextView separator = document_.get_separator(left, right);
  // Two single letters are initials.
  if (separator == U" ") return document_.get_span_text(left, right).size() > 3;
  if (separator == U"-") {
    return token_costs_[left].term.id == kUnknown || token_costs_[right].term.id == kUnknown;
  }
  return separator.size() <= 2 && std::none_of(separator.begin(), separator.end(), is_space);
}

/// Adds the spans from `first` that may be one word, split by spurious symbols or by one space.
void CorrectionLattice::add_joined_edges(size_t first) {
  float unigram_cost = token_costs_[first].unigram_cost;
  bool is_rare = token_costs_[first].is_rare();
  const size_t end = std::min(first + kMaxEdgeTokens, document_.tokens.size());
  for (size_t previous = first, last = first + 1; last < end; ++last) {
    unigram_cost += token_costs_[last].unigram_cost;
    if (document_.tokens[last].is_punctuation()) continue;
    const TextView text = document_.get_span_text(first, last);
    if (text.size() > kMaxCorrectedLength || !can_join(previous, last)) break;
    previous = last;
    is_rare |= token_costs_[last].is_rare();
    const auto space_count = std::count(text.begin(), text.end(), U' ');
    if (space_count > 1) break;
    if (space_count == 1 && !is_rare && !model_.lexicon().find(remove_spaces(text))) break;
    const auto* candidates = find_candidates(text, is_rare, unigram_cost);
    if (!candidates->empty()) edges_.push_back({first, last, candidates, std::nullopt, false});
  }
}

void CorrectionLattice::add_hyphenated_edge(size_t first) {
  const size_t last = first + (is_changeable_word(first + 1) ? 1 : 2);
  if (!is_changeable_word(first) || !is_changeable_word(last)) return;
  const TextView separator = document_.get_separator(first, last);
  if (separator.size() < 2 || kHyphens.find(separator[0]) == TextView::npos ||
      !std::all_of(separator.begin() + 1, separator.end(), is_space)) {
    return;
  }
  const Text word = Text(document_.get_token_text(first)).append(document_.get_token_text(last));
  const Term term = model_.make_term(word);
  const float unigram_cost = model_.compute_unigram_cost(term);
  const auto* candidates = find_candidates(word, unigram_cost > kMinRareWordCost, unigram_cost);
  edges_.push_back({first, last, candidates, term, true});
}

}  // namespace ocrfast::language
