#include "lexicon/rescoring.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "lexicon/word_aligner.h"

namespace ocrfast::lexicon {
namespace {

// The size of the n-best list. If more paths are within the margin, the lexicon is searched.
constexpr size_t kNBestSize = 12;
constexpr size_t kMaxChoicesPerBin = 4;  // Does not apply to an exhaustive search.
constexpr size_t kMaxOuterPunctuation = 3;
constexpr size_t kLongWordLength = 6, kVeryLongWordLength = 10;

// In nats. A higher score means a long or frequent word, which a search would not improve on.
constexpr float kHighSpellingScore = 8;

/// Appends the n-best paths by image cost. Returns true if more paths are within `margin`.
bool list_n_best(const BinCandidates& bins, float margin, std::vector<TextHypothesis>& hypotheses) {
  // A path is a linked list of substitutions in the best path. Index 0 terminates the list.
  struct Path {
    float cost;
    size_t last_change;
  };
  struct Change {
    size_t bin_index;
    char32_t character;
    size_t previous;
  };
  std::vector<Change> changes(1);
  std::vector<Path> paths{{0, 0}};
  Text best;
  bool is_truncated = false;
  for (size_t bin_index = 0; bin_index < bins.size(); ++bin_index) {
    const auto candidates = bins[bin_index];
    best.push_back(candidates[0].character);
    const size_t previous_count = paths.size();
    for (const CharCandidate& candidate : candidates.subspan(1)) {
      for (size_t i = 0; i < previous_count && paths[i].cost + candidate.cost <= margin; ++i) {
        changes.push_back({bin_index, candidate.character, paths[i].last_change});
        paths.push_back({paths[i].cost + candidate.cost, changes.size() - 1});
      }
    }
    if (paths.size() == previous_count) continue;
    std::sort(paths.begin(), paths.end(), [](const Path& a, const Path& b) {
      return a.cost != b.cost ? a.cost < b.cost : a.last_change < b.last_change;
    });
    is_truncated |= paths.size() > kNBestSize;
    paths.resize(std::min(paths.size(), kNBestSize));
  }
  for (const Path& path : paths) {
    hypotheses.push_back({best, path.cost, 0});
    for (size_t index = path.last_change; index; index = changes[index].previous) {
      hypotheses.back().characters[changes[index].bin_index] = changes[index].character;
    }
  }
  return is_truncated;
}

/// Replaces one bin's character with its cheapest candidate that is not alphanumeric. If there is
/// none, the cost of `hypothesis` becomes infinite.
void substitute_punctuation(const BinCandidates& bins, size_t bin_index,
                            TextHypothesis& hypothesis) {
  const auto candidates = bins[bin_index];
  const auto found = std::find_if(
      candidates.begin(), candidates.end(),
      [](const CharCandidate& candidate) { return !is_alphanumeric(candidate.character); });
  const CharCandidate punctuation =
      found == candidates.end() ? CharCandidate{kEpsilon, kInfiniteCost} : *found;
  hypothesis.characters[bin_index] = punctuation.character;
  hypothesis.image_cost += punctuation.cost;
}

/// Appends copies of `context` with a lexicon word in the bins `bin_indices`. A long word may also
/// skip some of those bins, or use the bins between them.
void append_word_hypotheses(const Lexicon& lexicon, const BinCandidates& bins,
                            std::span<const size_t> bin_indices, const TextHypothesis& context,
                            RescoringParams params, std::vector<TextHypothesis>& hypotheses) {
  const float max_cost = params.margin - context.image_cost;
  Query query;
  int optional_bin_count =
      static_cast<int>(bin_indices.back() - bin_indices.front() + 1 - bin_indices.size());
  for (size_t bin_index : bin_indices) {
    Text choices;
    for (const CharCandidate& candidate : bins[bin_index]) {
      if (candidate.cost <= max_cost &&
          (params.is_exhaustive || choices.size() < kMaxChoicesPerBin)) {
        choices.push_back(candidate.character);
      }
    }
    if (!params.is_exhaustive && choices.size() == 1 && is_digit(choices[0])) return;
    optional_bin_count += choices.find(kEpsilon) != Text::npos;
    query.add_position(choices);
  }
  std::vector<SearchHit> hits;
  const int max_edits =
      (bin_indices.size() >= kLongWordLength) + (bin_indices.size() >= kVeryLongWordLength);
  lexicon.search(query, std::min(optional_bin_count, max_edits), hits);
  WordAligner aligner(bins, bin_indices.front(), bin_indices.back(), max_cost);
  for (const SearchHit& hit : hits) {
    if (!aligner.can_align_ignoring_case(lexicon.word(hit.word))) continue;
    for (LetterCase letter_case :
         {LetterCase::kMixed, LetterCase::kLower, LetterCase::kTitle, LetterCase::kUpper}) {
      const Text word = apply_letter_case(lexicon.word(hit.word), letter_case);
      if (letter_case != LetterCase::kMixed && word == lexicon.word(hit.word)) continue;
      TextHypothesis hypothesis = context;
      if (aligner.align_word(word, hypothesis)) hypotheses.push_back(std::move(hypothesis));
    }
  }
}

/// Searches the lexicon for each word of the best hypothesis, with and without outer punctuation,
/// and appends the results that are new.
void append_lexicon_hypotheses(const Lexicon& lexicon, const BinCandidates& bins,
                               RescoringParams params, std::vector<TextHypothesis>& hypotheses) {
  const TextHypothesis best = hypotheses[0];
  const float punctuation_margin = params.is_exhaustive ? params.margin : 0;
  const size_t min_length = params.is_exhaustive ? 1 : kLongWordLength;
  std::vector<TextHypothesis> found;
  std::vector<size_t> word_bins;
  for (size_t bin_index = 0; bin_index <= bins.size(); ++bin_index) {
    if (bin_index < bins.size() && best.characters[bin_index] != U' ') {
      if (best.characters[bin_index] != kEpsilon) word_bins.push_back(bin_index);
      continue;
    }
    TextHypothesis with_prefix = best;
    for (size_t prefix = 0;
         prefix <= kMaxOuterPunctuation && prefix + min_length <= word_bins.size(); ++prefix) {
      TextHypothesis context = with_prefix;
      for (size_t suffix = 0;
           suffix <= kMaxOuterPunctuation && prefix + suffix + min_length <= word_bins.size();
           ++suffix) {
        if (context.image_cost > punctuation_margin) break;
        const auto inner = std::span(word_bins).subspan(prefix, word_bins.size() - prefix - suffix);
        append_word_hypotheses(lexicon, bins, inner, context, params, found);
        substitute_punctuation(bins, inner.back(), context);
      }
      substitute_punctuation(bins, word_bins[prefix], with_prefix);
    }
    word_bins.clear();
  }
  std::sort(found.begin(), found.end(), [](const TextHypothesis& a, const TextHypothesis& b) {
    return a.characters < b.characters;
  });
  const size_t n_best_count = hypotheses.size();
  for (TextHypothesis& hypothesis : found) {
    const auto is_duplicate = [&](const TextHypothesis& other) {
      return other.characters == hypothesis.characters;
    };
    if (!is_duplicate(hypotheses.back()) &&
        std::none_of(hypotheses.begin(), hypotheses.begin() + n_best_count, is_duplicate)) {
      hypotheses.push_back(std::move(hypothesis));
    }
  }
}

/// Sorts the hypotheses and applies softmax. On entry, `probability` holds a log score.
void sort_and_normalize(std::vector<TextHypothesis>& hypotheses) {
  std::stable_sort(hypotheses.begin(), hypotheses.end(),
                   [](const TextHypothesis& a, const TextHypothesis& b) {
                     return a.probability > b.probability;
                   });
  const float max_score = hypotheses[0].probability;
  float total = 0;
  for (TextHypothesis& hypothesis : hypotheses) {
    total += hypothesis.probability = std::exp(hypothesis.probability - max_score);
  }
  for (TextHypothesis& hypothesis : hypotheses) hypothesis.probability /= total;
}

}  // namespace

std::vector<TextHypothesis> rank_hypotheses(const Lexicon* lexicon, const BinCandidates& bins,
                                            RescoringParams params, char32_t next_character) {
  std::vector<TextHypothesis> hypotheses;
  const bool is_truncated = list_n_best(bins, params.margin, hypotheses);
  // A run of punctuation is more likely a rule or a graphic than a misrecognized word.
  const Text& best = hypotheses[0].characters;
  const auto visible_count =
      std::count_if(best.begin(), best.end(), [](char32_t c) { return c > U' '; });
  if (!params.is_exhaustive && visible_count > 1 &&
      std::none_of(best.begin(), best.end(), is_alphanumeric)) {
    lexicon = nullptr;
  }
  bool has_high_score = false;
  Text text;
  std::optional<SpellingScore> observed_score;  // Of the first hypothesis.
  const auto score_hypothesis = [&](TextHypothesis& hypothesis) {
    hypothesis.probability = -hypothesis.image_cost;
    if (!lexicon) return;
    text = hypothesis.characters;
    std::erase(text, kEpsilon);
    const SpellingScore score = compute_spelling_score(*lexicon, text);
    if (!observed_score) observed_score = score;
    has_high_score |= score.get_total() > kHighSpellingScore;
    const float gain = compute_spelling_gain(*observed_score, score, params.language);
    hypothesis.probability +=
        params.lexicon_weight * (gain - compute_period_cost(text, next_character));
  };
  if (hypotheses.size() > 1) std::for_each(hypotheses.begin(), hypotheses.end(), score_hypothesis);
  if (is_truncated && lexicon && params.language != LineLanguage::kForeign &&
      bins.size() <= kMaxWordLength &&
      (params.is_exhaustive || (!has_high_score && text.size() >= kLongWordLength))) {
    const size_t n_best_count = hypotheses.size();
    append_lexicon_hypotheses(*lexicon, bins, params, hypotheses);
    std::for_each(hypotheses.begin() + n_best_count, hypotheses.end(), score_hypothesis);
  }
  sort_and_normalize(hypotheses);
  return hypotheses;
}

}  // namespace ocrfast::lexicon
