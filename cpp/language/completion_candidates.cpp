#include "language/completion_candidates.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace ocrfast::language {
namespace {

// Costs, in nats, of a run hiding another number of characters than it has gaps.
constexpr float kOneMoreCharCost = 3.7f, kOneFewerCharCost = 2.8f, kOffByTwoCost = 5.8f;
constexpr float kEmptyInnerRunCost = 5.5f, kEmptyOuterRunCost = 3.2f;

// The cost of a final gap hiding punctuation. Transcribers rarely fail to recognize a comma or a
// period, so these have an additional cost.
constexpr TextView kHiddenPunctuation = U",.?;:!";
constexpr float kHiddenPunctuationCost = 1.6f, kCommaOrPeriodCost = 1;

// The weight of SpellingModel::get_loss_cost, the cost of a character being illegible. It is
// greater than 1, because those costs are estimated from completions computed without them.
constexpr float kLossCostWeight = 1.3f;

// The cost of an unknown spelling of a lexicon word. It grows with the excess of its spelling cost
// over that word's, and with the amount by which that word's unigram cost is below kRareWordCost,
// because the lexicon already contains the variants of frequent words.
constexpr float kVariantCost = 3.2f, kVariantSpellingWeight = 0.4f, kVariantFrequencyWeight = 0.5f;
constexpr float kRareWordCost = 13;

// The document's word counts are smoothed with kPriorWordCount pseudo-words from the model.
constexpr float kPriorWordCount = 800;
constexpr float kDocumentBonusWeight = 0.7f;

// Context cannot promote a word whose approximate or total cost is this far above the best.
constexpr float kApproximateCostThreshold = 12;
constexpr float kTotalCostThreshold = 9;

// A request for at most this many candidates, as for a context word, uses the spelling model only
// if no known word matches.
constexpr size_t kMaxCountWithoutOov = 3;

lexicon::Query make_gap_query(TextView pattern) {
  lexicon::Query query;
  for (char32_t c : pattern) {
    c = fold_char(c);
    if (c == kGap) {
      query.add_wildcard();
    } else if (c == U'u' || c == U'v') {
      query.add_position(U"uv");
    } else if (c == U'i' || c == U'j') {
      query.add_position(U"ij");
    } else {
      query.add_position(c);
    }
  }
  return query;
}

/// A hypothesis about the number of characters that each run of gaps hides.
struct PatternVariant {
  Text pattern;
  std::vector<size_t> run_lengths;
  float cost;
  bool may_hide_punctuation;
};

/// The first variant is the pattern itself.
std::vector<PatternVariant> make_pattern_variants(TextView pattern) {
  const std::vector<GapRun> runs = find_gap_runs(pattern);
  PatternVariant exact{fold_text(pattern), {}, 0, false};
  for (const GapRun& run : runs) exact.run_lengths.push_back(run.size);
  std::vector<PatternVariant> variants{exact};
  for (size_t i = 0; i < runs.size(); ++i) {
    const GapRun run = runs[i];
    const bool ends_word = run.begin + run.size == pattern.size();
    const auto add_variant = [&](size_t length, float cost) {
      PatternVariant variant = exact;
      variant.pattern.replace(run.begin, run.size, length, kGap);
      variant.run_lengths[i] = length;
      variant.cost = cost;
      variant.may_hide_punctuation = ends_word && length < run.size;
      if (!variant.pattern.empty()) variants.push_back(std::move(variant));
    };
    const float empty_cost = ends_word || run.begin == 0 ? kEmptyOuterRunCost : kEmptyInnerRunCost;
    add_variant(run.size - 1, run.size > 1 ? kOneFewerCharCost : empty_cost);
    add_variant(run.size + 1, kOneMoreCharCost);
    add_variant(run.size + 2, kOffByTwoCost);
    if (run.size > 2) add_variant(run.size - 2, kOffByTwoCost);
  }
  return variants;
}

struct PatternMatch {
  TextView word;
  const PatternVariant* variant;
  float approximate_cost;
};

/// Returns up to `max_count` words of the lexicon and the document, by increasing approximate cost.
std::vector<PatternMatch> find_matches(const LanguageModel& model, const Document& document,
                                       const std::vector<PatternVariant>& variants,
                                       size_t max_count) {
  std::vector<PatternMatch> matches;
  std::vector<lexicon::SearchHit> hits;
  for (const PatternVariant& variant : variants) {
    const lexicon::Query query = make_gap_query(variant.pattern);
    for (const lexicon::Lexicon* words : {&model.lexicon(), document.vocabulary.get()}) {
      // Word frequencies in a short document are unreliable.
      const float smoothing_cost =
          words == &model.lexicon()
              ? 0
              : std::log1p(kPriorWordCount / static_cast<float>(document.tokens.size()));
      hits.clear();
      words->search(query, 0, hits);
      for (const lexicon::SearchHit& hit : hits) {
        matches.push_back({words->word(hit.word), &variant,
                           variant.cost + smoothing_cost + words->compute_unigram_cost(hit.word)});
      }
    }
  }
  const size_t count = std::min(matches.size(), max_count);
  std::partial_sort(matches.begin(), matches.begin() + count, matches.end(),
                    [](const PatternMatch& a, const PatternMatch& b) {
                      return std::tie(a.approximate_cost, a.word, a.variant) <
                             std::tie(b.approximate_cost, b.word, b.variant);
                    });
  matches.resize(count);
  const float max_cost = count ? matches[0].approximate_cost + kApproximateCostThreshold : 0;
  std::erase_if(matches,
                [&](const PatternMatch& match) { return match.approximate_cost > max_cost; });
  return matches;
}

/// Returns the match's pattern with only its gaps replaced by the matched word's characters.
Text fill_pattern(const PatternMatch& match) {
  Text word = match.variant->pattern;
  for (size_t i = 0; i < word.size(); ++i) {
    if (word[i] == kGap) word[i] = fold_char(match.word[i]);
  }
  return word;
}

/// Like LanguageModel::make_term, but an unknown word may also be a variant of a lexicon word.
Term make_completion_term(const LanguageModel& model, TextView word) {
  const SpellingModel& spelling = model.spelling_model();
  Term term = model.make_term(word);
  const float spelling_cost =
      term.oov_probability > 0 ? -std::log(term.oov_probability) : spelling.compute_cost(word);
  term.oov_probability = std::exp(-spelling_cost);
  if (term.id == kUnknown && (term.id = model.find_spelling_variant(word)) != kUnknown) {
    const lexicon::WordId id = term.id - kFirstWord;
    const float excess_cost = spelling_cost - spelling.compute_cost(model.lexicon().word(id));
    const float log_frequency_ratio = kRareWordCost - model.lexicon().compute_unigram_cost(id);
    term.spelling_probability =
        std::exp(-kVariantCost - kVariantSpellingWeight * std::max(excess_cost, 0.0f) -
                 kVariantFrequencyWeight * std::max(log_frequency_ratio, 0.0f));
  }
  return term;
}

CompletionCandidate make_candidate(const LanguageModel& model, const Document& document,
                                   const PatternVariant& variant, Text word) {
  float error_cost = variant.cost;
  for (size_t i = 0; i < word.size(); ++i) {
    if (variant.pattern[i] == kGap) {
      error_cost += kLossCostWeight * model.spelling_model().get_loss_cost(word[i]);
    }
  }
  const Term term = make_completion_term(model, word);
  const float unigram_cost = model.compute_unigram_cost(term);
  if (const float count = document.count_occurrences(word); count > 0) {
    error_cost -=
        kDocumentBonusWeight * std::log1p(count / kPriorWordCount * std::exp(unigram_cost));
  }
  return {.word = std::move(word),
          .run_lengths = variant.run_lengths,
          .punctuation = std::nullopt,
          .term = term,
          .is_miscounted = variant.cost > 0,
          .error_cost = error_cost,
          .total_cost = error_cost + unigram_cost};
}

/// Appends one variant per hidden punctuation character, for the best candidate that ends before
/// the last gap. On entry, `punctuation` is set in exactly the candidates that end there.
void add_punctuation_variants(std::vector<CompletionCandidate>& candidates) {
  const auto best = std::find_if(candidates.begin(), candidates.end(), [](const auto& candidate) {
    return candidate.punctuation.has_value();
  });
  if (best == candidates.end()) return;
  CompletionCandidate punctuated = *best;
  for (CompletionCandidate& candidate : candidates) candidate.punctuation.reset();
  punctuated.error_cost += kHiddenPunctuationCost -
                           (punctuated.run_lengths.back() ? kOneFewerCharCost : kEmptyOuterRunCost);
  for (char32_t c : kHiddenPunctuation) {
    punctuated.punctuation = c;
    candidates.push_back(punctuated);
    if (c == U',' || c == U'.') candidates.back().error_cost += kCommaOrPeriodCost;
  }
}

}  // namespace

std::vector<GapRun> find_gap_runs(TextView word) {
  std::vector<GapRun> runs;
  for (size_t i = 0; i < word.size(); ++i) {
    if (word[i] != kGap) continue;
    if (i == 0 || word[i - 1] != kGap) runs.push_back({i, 0});
    ++runs.back().size;
  }
  return runs;
}

std::vector<CompletionCandidate> find_completion_candidates(const LanguageModel& model,
                                                            const Document& document,
                                                            TextView pattern, size_t max_count) {
  const std::vector<PatternVariant> variants = make_pattern_variants(pattern);
  std::vector<PatternMatch> matches = find_matches(model, document, variants, 2 * max_count);
  std::vector<Text> generated_words;
  if (max_count > kMaxCountWithoutOov || matches.empty()) {
    generated_words = model.spelling_model().complete_pattern(pattern, kGap);
  }
  for (const Text& word : generated_words) matches.push_back({word, &variants[0], 0});

  std::vector<CompletionCandidate> candidates;
  for (const PatternMatch& match : matches) {
    Text word = fill_pattern(match);
    const auto is_duplicate = [&](const CompletionCandidate& other) { return other.word == word; };
    if (std::any_of(candidates.begin(), candidates.end(), is_duplicate)) continue;
    candidates.push_back(make_candidate(model, document, *match.variant, std::move(word)));
    if (match.variant->may_hide_punctuation) candidates.back().punctuation = kHiddenPunctuation[0];
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const auto& a, const auto& b) { return a.total_cost < b.total_cost; });
  if (candidates.size() > max_count) candidates.resize(max_count);
  while (!candidates.empty() &&
         candidates.back().total_cost > candidates[0].total_cost + kTotalCostThreshold) {
    candidates.pop_back();
  }
  add_punctuation_variants(candidates);
  return candidates;
}

float sum_near_match_probability(const lexicon::Lexicon& words, TextView pattern) {
  std::vector<lexicon::SearchHit> hits;
  words.search(make_gap_query(pattern), 1, hits);
  float probability = 0;
  for (const lexicon::SearchHit& hit : hits) {
    probability += hit.edits ? std::exp(-words.compute_unigram_cost(hit.word)) : 0;
  }
  return probability;
}

}  // namespace ocrfast::language
