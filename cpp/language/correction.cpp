#include "language/correction.h"

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "core/cancellation.h"
#include "language/correction_lattice.h"
#include "language/token_costs.h"

namespace ocrfast::language {
namespace {

// The beam keeps at most kBeamSize paths, within kBeamThreshold nats of the best.
constexpr size_t kBeamSize = 5;
constexpr float kBeamThreshold = 9;

// The language model does not score symbols between tokens. A change that joins tokens is
// therefore credited with this cost for each removed symbol that is not in kCommonSeparators.
constexpr float kSpuriousSymbolCost = 7;
constexpr TextView kCommonSeparators = U" '’/—–";

// The number of later steps whose cost depends on a word, in a trigram model.
constexpr size_t kContextStepCount = 2;

struct PathStep {
  const LatticeEdge* edge;
  const CorrectionCandidate* candidate;  ///< Null if the edge's text is kept.
  size_t previous_index;
};

struct Path {
  float cost;
  LanguageModel::State state;
  PathStep last_step;
};

/// Viterbi search with beam pruning.
class LatticeDecoder {
 public:
  LatticeDecoder(const LanguageModel& model, const Document& document,
                 const std::vector<TokenCosts>& token_costs)
      : model_(model), document_(document), token_costs_(token_costs) {}

  std::vector<PathStep> find_best_path(const CorrectionLattice& lattice) const {
    const size_t token_count = document_.tokens.size();
    std::vector<PathStep> trace;
    // A ring buffer of the paths that end directly before each of the next tokens.
    std::vector<Path> beams[kMaxEdgeTokens + 1];
    const auto get_beam = [&](size_t i) -> auto& { return beams[i % (kMaxEdgeTokens + 1)]; };
    get_beam(0).push_back({});
    for (size_t i = 0;; ++i) {
      std::vector<Path>& paths = get_beam(i);
      std::stable_sort(paths.begin(), paths.end(),
                       [](const Path& a, const Path& b) { return a.cost < b.cost; });
      if (i == token_count) break;
      throw_if_cancelled();
      // Subtracting the minimum preserves float precision on long texts.
      const float min_cost = paths[0].cost;
      for (auto& beam : beams) {
        for (Path& path : beam) path.cost -= min_cost;
      }
      const size_t max_trace_size = trace.size() + kBeamSize;
      for (auto path = paths.begin(); path != paths.end() && trace.size() < max_trace_size;
           ++path) {
        const auto has_same_state = [&](const Path& other) { return other.state == path->state; };
        if (path->cost > kBeamThreshold || std::any_of(paths.begin(), path, has_same_state))
          continue;
        for (const LatticeEdge& edge : lattice.get_edges(i)) {
          extend_path(*path, trace.size(), edge, get_beam(edge.last + 1));
        }
        trace.push_back(path->last_step);
      }
      paths.clear();
    }
    std::vector<PathStep> steps;
    for (PathStep step = get_beam(token_count)[0].last_step; step.edge;
         step = trace[step.previous_index]) {
      steps.push_back(step);
    }
    std::reverse(steps.begin(), steps.end());
    return steps;
  }

  /// Returns the cost of replacing `edge` with `candidate`, or of keeping it if that is null, and
  /// appends the resulting terms to `state`.
  float score_step(LanguageModel::State& state, const LatticeEdge& edge,
                   const CorrectionCandidate* candidate) const {
    const TokenCosts& costs = token_costs_[edge.first];
    if (!candidate) {
      return (edge.is_hyphenated ? 0 : costs.keep_cost) +
             model_.score_next(state, *edge.unchanged_term);
    }
    float cost = costs.edit_weight * candidate->error_cost + compute_change_cost(edge);
    if (fold_char(document_.get_token_text(edge.first)[0]) == fold_char(candidate->text[0])) {
      cost += compute_capitalization_cost(model_, document_, edge.first, candidate->terms);
    }
    for (const Term& term : candidate->terms) cost += model_.score_next(state, term);
    return cost;
  }

  /// Returns the log-odds for the change `steps[0]` against its observed text, given the `state`
  /// before it and the steps that follow.
  float compute_log_odds(const CorrectionLattice& lattice, LanguageModel::State state,
                         std::span<const PathStep> steps) const {
    const LatticeEdge& edge = *steps[0].edge;
    LanguageModel::State kept_state = state;
    float log_odds = -score_step(state, edge, steps[0].candidate);
    if (edge.unchanged_term) {
      log_odds += score_step(kept_state, edge, nullptr);
    } else {
      for (size_t i = edge.first; i <= edge.last; ++i) {
        log_odds += score_step(kept_state, lattice.get_edges(i)[0], nullptr);
      }
    }
    for (const PathStep& next : steps.subspan(1, std::min(kContextStepCount, steps.size() - 1))) {
      log_odds += score_step(kept_state, *next.edge, next.candidate) -
                  score_step(state, *next.edge, next.candidate);
    }
    return log_odds;
  }

 private:
  float compute_change_cost(const LatticeEdge& edge) const {
    float cost =
        std::max(token_costs_[edge.first].change_cost, token_costs_[edge.last].change_cost);
    for (size_t i = edge.first; i < edge.last && !edge.is_hyphenated; ++i) {
      for (char32_t c : document_.get_separator(i, i + 1)) {
        cost -= kCommonSeparators.find(c) == TextView::npos ? kSpuriousSymbolCost : 0;
      }
    }
    return cost;
  }

  /// Appends to `beam` one extension of `path` per alternative of `edge`. `trace_index` is the
  /// index of the path's last step.
  void extend_path(const Path& path, size_t trace_index, const LatticeEdge& edge,
                   std::vector<Path>& beam) const {
    const auto add_path = [&](const CorrectionCandidate* candidate) {
      Path& extended =
          beam.emplace_back(Path{path.cost, path.state, {&edge, candidate, trace_index}});
      extended.cost += score_step(extended.state, edge, candidate);
    };
    if (edge.unchanged_term) add_path(nullptr);
    if (!edge.candidates) return;
    for (const CorrectionCandidate& candidate : *edge.candidates) add_path(&candidate);
  }

  const LanguageModel& model_;
  const Document& document_;
  const std::vector<TokenCosts>& token_costs_;
};

/// Returns `replacement` in the case of `observed`, whose characters may be misrecognized.
Text transfer_case(TextView observed, Text replacement, bool starts_sentence) {
  if (fold_text(observed) == remove_spaces(replacement)) {
    auto source = observed.begin();
    for (char32_t& c : replacement) c = c == U' ' ? c : *source++;
    return replacement;
  }
  if (observed.find(U'’') != TextView::npos) {
    std::replace(replacement.begin(), replacement.end(), U'\'', U'’');
  }
  const auto uppercase_count = std::count_if(observed.begin(), observed.end(), is_upper);
  const auto lowercase_count = std::count_if(observed.begin(), observed.end(), is_lower);
  if (uppercase_count > std::max<ptrdiff_t>(1, lowercase_count)) {
    return apply_letter_case(replacement, LetterCase::kUpper);
  }
  const char32_t initial = observed[0];
  const bool keeps_initial = fold_char(initial) == fold_char(replacement[0]);
  if (keeps_initial && !is_upper(initial))
    return apply_letter_case(replacement, LetterCase::kLower);
  // A misrecognized I or J is as likely to be a lowercase letter with an ascender as a capital.
  const bool is_capitalized = is_upper(initial) && initial != U'I' && initial != U'J';
  if (keeps_initial || starts_sentence || is_capitalized) replacement[0] = to_upper(replacement[0]);
  return replacement;
}

/// Returns the output text of a changed edge. A hyphenated word is hyphenated again next to its
/// unchanged part.
Text format_replacement(const Document& document, const LatticeEdge& edge,
                        const Text& replacement) {
  const TextView observed = document.get_span_text(edge.first, edge.last);
  const bool starts_sentence = edge.first > 0 && document.starts_sentence(edge.first);
  if (!edge.is_hyphenated) return transfer_case(observed, replacement, starts_sentence);
  const TextView head = document.get_token_text(edge.first);
  const TextView tail = document.get_token_text(edge.last);
  Text word = transfer_case(Text(head).append(tail), replacement, starts_sentence);
  const size_t hyphen_index = word.ends_with(tail) ? word.size() - tail.size() : head.size();
  if (hyphen_index == 0 || hyphen_index >= word.size()) return Text(observed);
  return word.insert(hyphen_index, document.get_separator(edge.first, edge.last));
}

}  // namespace

std::vector<TextChange> find_corrections(const LanguageModel& model, const ErrorModel& error_model,
                                         TextView text) {
  const Document document(text);
  const std::vector<TokenCosts> token_costs = compute_token_costs(model, document);
  const CorrectionLattice lattice(model, error_model, document, token_costs);
  const LatticeDecoder decoder(model, document, token_costs);
  const std::vector<PathStep> steps = decoder.find_best_path(lattice);

  std::vector<DecodedSpan> spans;
  spans.reserve(steps.size());
  LanguageModel::State state{};
  for (size_t i = 0; i < steps.size(); ++i) {
    throw_if_cancelled();
    const LatticeEdge& edge = *steps[i].edge;
    const CorrectionCandidate* candidate = steps[i].candidate;
    DecodedSpan span{edge.first, edge.last, token_costs[edge.first].can_change, 0};
    if (candidate) {
      span.replacement = format_replacement(document, edge, candidate->text);
      span.log_odds = decoder.compute_log_odds(lattice, state, std::span(steps).subspan(i));
      span.error_cost = candidate->error_cost;
    }
    span.cost = decoder.score_step(state, edge, candidate);
    spans.push_back(std::move(span));
  }
  return filter_changes(model, document, spans);
}

}  // namespace ocrfast::language
