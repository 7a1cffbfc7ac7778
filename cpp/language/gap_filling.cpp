#include "language/gap_filling.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

#include "core/cancellation.h"
#include "language/completion_candidates.h"

namespace ocrfast::language {
namespace {

constexpr size_t kMaxCompletionCandidates = 24, kMaxNeighborCandidates = 3;
constexpr size_t kContextRadius = 2;  // Tokens on each side.

// Added to the probability of each case, since any word can have either one, as in verse.
constexpr float kCapitalSmoothing = 0.12f;
constexpr float kLowercaseSmoothing = 0.03f;

bool is_fillable(TextView word) {
  return word.size() <= kMaxGappedWordLength &&
         static_cast<size_t>(std::count(word.begin(), word.end(), kGap)) <= kMaxGapCount;
}

/// Returns -log(exp(-a) + exp(-b)): the cost of the sum of two probabilities.
float log_add_costs(float a, float b) {
  return std::min(a, b) - std::log1p(std::exp(-std::abs(a - b)));
}

/// Whether most lines that continue a sentence start with a capital.
bool is_verse(const Document& document) {
  size_t line_count = 0, capitalized_count = 0;
  for (size_t i = 0; i < document.tokens.size(); ++i) {
    if (document.starts_sentence(i) || !document.starts_line(i)) continue;
    const char32_t initial = document.get_token_text(i)[0];
    line_count += is_letter(initial);
    capitalized_count += is_upper(initial);
  }
  return 2 * capitalized_count > line_count;
}

class GapFiller {
 public:
  GapFiller(const LanguageModel& model, const Document& document)
      : model_(model), document_(document), is_verse_(is_verse(document)) {}

  GappedWord complete_word(size_t token_index, size_t max_completions) const {
    const Token& token = document_.tokens[token_index];
    const TextView pattern = token.get_text(document_.text);
    GappedWord result{token.begin, token.end, {}, {}};
    if (!is_fillable(pattern)) return result;
    const auto candidates =
        find_completion_candidates(model_, document_, pattern, kMaxCompletionCandidates);
    if (candidates.empty()) return result;

    std::vector<float> costs = compute_context_costs(token_index, candidates);
    std::vector<size_t> order(candidates.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(),
                     [&](size_t a, size_t b) { return costs[a] < costs[b]; });
    const float total = std::accumulate(costs.begin() + 1, costs.end(), costs[0], log_add_costs);
    for (size_t i : std::span(order).first(std::min(order.size(), max_completions))) {
      result.completions.push_back(
          make_completion(token_index, candidates[i], std::exp(total - costs[i])));
    }
    std::sort(costs.begin(), costs.end());
    result.features = compute_completion_features(
        model_, document_, token_index, candidates[order[0]], std::exp(total - costs[0]), costs);
    return result;
  }

 private:
  struct ContextTerm {
    Term term;
    float error_cost;
  };

  /// Returns the possible terms of a context token, which may have gaps itself. Returns none for
  /// an index outside the document, including one that wrapped around below 0.
  std::vector<ContextTerm> find_context_terms(size_t token_index, size_t max_count) const {
    if (token_index >= document_.tokens.size()) return {};
    const TextView word = document_.get_token_text(token_index);
    std::vector<ContextTerm> terms;
    if (has_gap(word) && is_fillable(word)) {
      for (const auto& candidate : find_completion_candidates(model_, document_, word, max_count)) {
        if (!candidate.punctuation) terms.push_back({candidate.term, candidate.error_cost});
      }
    }
    if (terms.empty()) {
      terms.push_back({model_.make_term(document_.tokens[token_index], document_.text), 0});
    }
    return terms;
  }

  /// Returns the cost of the context window with each candidate, marginalized over the completions
  /// of the two adjacent tokens.
  std::vector<float> compute_context_costs(
      size_t token_index, const std::vector<CompletionCandidate>& candidates) const {
    LanguageModel::State start_state{};
    for (const ContextTerm& outer : find_context_terms(token_index - kContextRadius, 1)) {
      model_.score_next(start_state, outer.term);
    }
    std::vector<std::pair<LanguageModel::State, float>> prefixes;
    for (const ContextTerm& left : find_context_terms(token_index - 1, kMaxNeighborCandidates)) {
      auto& [state, cost] = prefixes.emplace_back(start_state, left.error_cost);
      cost += model_.score_next(state, left.term);
    }
    if (prefixes.empty()) prefixes.emplace_back(start_state, 0.0f);
    const auto right_terms = find_context_terms(token_index + 1, kMaxNeighborCandidates);
    const auto outer_right_terms = find_context_terms(token_index + kContextRadius, 1);

    std::vector<float> costs;
    for (const CompletionCandidate& candidate : candidates) {
      float marginal_cost = 1e9;
      for (auto [state, cost] : prefixes) {
        cost += model_.score_next(state, candidate.term);
        if (candidate.punctuation) {
          cost += model_.score_next(state, {get_punctuation_id(*candidate.punctuation)});
        }
        if (right_terms.empty()) marginal_cost = log_add_costs(marginal_cost, cost);
        for (const ContextTerm& right : right_terms) {
          LanguageModel::State suffix_state = state;
          float suffix_cost = right.error_cost + model_.score_next(suffix_state, right.term);
          for (const ContextTerm& outer : outer_right_terms) {
            suffix_cost += model_.score_next(suffix_state, outer.term);
          }
          marginal_cost = log_add_costs(marginal_cost, cost + suffix_cost);
        }
      }
      costs.push_back(marginal_cost + candidate.error_cost +
                      compute_case_cost(token_index, candidate));
    }
    return costs;
  }

  bool requires_capital(size_t token_index) const {
    return document_.starts_sentence(token_index) ||
           (is_verse_ && document_.starts_line(token_index));
  }

  /// Returns the cost of the observed case of the word's first character, and of the next word's
  /// first character if the candidate ends the sentence.
  float compute_case_cost(size_t token_index, const CompletionCandidate& candidate) const {
    const char32_t initial = document_.get_token_text(token_index)[0];
    float cost = 0;
    if (candidate.punctuation && ends_sentence(get_punctuation_id(*candidate.punctuation)) &&
        token_index + 1 < document_.tokens.size() &&
        is_lower(document_.get_token_text(token_index + 1)[0])) {
      cost -= std::log(kCapitalSmoothing);
    }
    if (initial == kGap || (requires_capital(token_index) && is_upper(initial))) return cost;
    const float rate = model_.get_capitalization_rate(candidate.term);
    return cost -
           std::log(is_upper(initial) ? rate + kCapitalSmoothing : 1 - rate + kLowercaseSmoothing);
  }

  Completion make_completion(size_t token_index, const CompletionCandidate& candidate,
                             float probability) const {
    const TextView pattern = document_.get_token_text(token_index);
    // A word without any context may come from the middle of a sentence.
    const bool is_capitalized = (requires_capital(token_index) && document_.tokens.size() > 1) ||
                                model_.get_capitalization_rate(candidate.term) > 0.5f;
    const LetterCase word_case = get_letter_case(pattern) == LetterCase::kUpper ? LetterCase::kUpper
                                 : is_capitalized ? LetterCase::kTitle
                                                  : LetterCase::kLower;
    const Text word = apply_letter_case(candidate.word, word_case);
    Completion completion{{}, {}, probability};
    size_t copied_end = 0;
    for (const GapRun& run : find_gap_runs(pattern)) {
      completion.word += pattern.substr(copied_end, run.begin - copied_end);
      Text supplied =
          word.substr(completion.word.size(), candidate.run_lengths[completion.supplied.size()]);
      copied_end = run.begin + run.size;
      if (candidate.punctuation && copied_end == pattern.size()) supplied += *candidate.punctuation;
      completion.word += supplied;
      completion.supplied.push_back(std::move(supplied));
    }
    completion.word += pattern.substr(copied_end);
    return completion;
  }

  const LanguageModel& model_;
  const Document& document_;
  const bool is_verse_;
};

}  // namespace

std::vector<GappedWord> fill_gaps(const LanguageModel& model, TextView text, size_t begin,
                                  size_t end, size_t max_completions) {
  const Document document(text);
  const GapFiller filler(model, document);
  std::vector<GappedWord> words;
  for (size_t i = 0; i < document.tokens.size(); ++i) {
    const Token& token = document.tokens[i];
    if (token.end > begin && token.begin < end && has_gap(token.get_text(text))) {
      throw_if_cancelled();
      words.push_back(filler.complete_word(i, max_completions));
    }
  }
  return words;
}

}  // namespace ocrfast::language
