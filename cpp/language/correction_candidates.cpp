#include "language/correction_candidates.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ocrfast::language {
namespace {

constexpr size_t kMaxCandidates = 8;

// In nats: the largest cost difference that context is expected to reverse, and the minimum cost
// of one edit.
constexpr float kMaxContextGain = 5;
constexpr float kMinEditCost = 2.5f;

// In a long word, each character's cheapest confusions, up to this many, do not count as edits.
constexpr size_t kMaxFreeConfusions = 3;
constexpr size_t kMinLongWordLength = 6;

// Almost any short string is some rare word, so a short part of a split must be a frequent word.
constexpr size_t kMinLongPartLength = 4;
constexpr float kMaxShortPartCost = 9.5f;

lexicon::Query make_query(TextView observed, const lexicon::Confusions& confusions) {
  lexicon::Query query;
  for (char32_t c : observed) {
    Text choices(1, c);
    if (observed.size() >= kMinLongWordLength || !is_letter(c) || c > U'z') {
      for (const lexicon::Confusion& confusion : confusions.find_by_observed(choices)) {
        if (confusion.intended.size() == 1 && is_letter(confusion.intended[0])) {
          choices += confusion.intended;
        }
        if (choices.size() > kMaxFreeConfusions) break;
      }
    }
    query.add_position(choices);
  }
  return query;
}

}  // namespace

void CandidateGenerator::add_similar_words(TextView observed, TextView suffix, int max_edits,
                                           float& max_cost,
                                           std::vector<ScoredCandidate>& results) const {
  const lexicon::Lexicon& words = model_.lexicon();
  std::vector<lexicon::SearchHit> hits;
  words.search(make_query(observed, error_model_.char_confusions), max_edits, hits);
  std::vector<std::pair<float, lexicon::WordId>> shortlist;
  for (const lexicon::SearchHit& hit : hits) {
    const float min_cost = words.compute_unigram_cost(hit.word) +
                           kMinEditCost * static_cast<float>(std::max(hit.edits, 1));
    if (min_cost < max_cost) shortlist.emplace_back(min_cost, hit.word);
  }
  if (shortlist.empty()) return;
  std::sort(shortlist.begin(), shortlist.end());
  lexicon::ObservedWord observed_word(error_model_.char_confusions, observed);
  for (const auto& [min_cost, id] : shortlist) {
    if (min_cost >= max_cost) break;
    const Text word = fold_text(words.word(id));
    const float error_cost =
        observed_word.compute_cost(word, max_cost - words.compute_unigram_cost(id));
    if (word == observed || error_cost > max_cost) continue;
    const Text text = Text(words.word(id)).append(suffix);
    const Term term = model_.make_term(text);
    results.push_back({{text, {term}, error_cost}, error_cost + model_.compute_unigram_cost(term)});
    max_cost = std::min(max_cost, results.back().total_cost + kMaxContextGain);
  }
}

void CandidateGenerator::add_word_splits(TextView observed, float max_cost,
                                         std::vector<ScoredCandidate>& results) const {
  const lexicon::Lexicon& words = model_.lexicon();
  float missing_space_cost = error_model_.char_confusions.default_costs().deletion;
  for (const lexicon::Confusion& confusion : error_model_.char_confusions.find_by_observed(U"")) {
    if (confusion.intended == U" ") missing_space_cost = confusion.cost;
  }
  // best[end] is the cheapest segmentation of observed[:end] into lexicon words.
  std::vector<ScoredCandidate> best(observed.size(), ScoredCandidate{{}, max_cost});
  best[0] = {{U"", {}, -missing_space_cost}, -missing_space_cost};
  for (size_t end = 1; end <= observed.size(); ++end) {
    for (size_t begin = end == observed.size(); begin < end; ++begin) {
      if (best[begin].total_cost + missing_space_cost >= max_cost) continue;
      const TextView part = observed.substr(begin, end - begin);
      const auto id = words.find(part);
      if (!id ||
          (part.size() < kMinLongPartLength && words.compute_unigram_cost(*id) > kMaxShortPartCost))
        continue;
      ScoredCandidate extended = best[begin];
      if (begin) extended.candidate.text += U' ';
      extended.candidate.text += part;
      extended.candidate.terms.push_back({kFirstWord + *id});
      extended.candidate.error_cost += missing_space_cost;
      extended.total_cost += missing_space_cost + words.compute_unigram_cost(*id);
      if (end == observed.size()) {
        if (extended.total_cost < max_cost) results.push_back(std::move(extended));
      } else if (extended.total_cost < best[end].total_cost) {
        best[end] = std::move(extended);
      }
    }
  }
}

const std::vector<CorrectionCandidate>& CandidateGenerator::find_candidates(TextView text,
                                                                            int max_edits,
                                                                            float unigram_cost) {
  // Rounding the cost up to whole nats lets the occurrences of a word share an entry.
  unigram_cost = std::ceil(std::max(unigram_cost, 0.0f));
  const Text observed = fold_text(text);
  const auto [entry, is_new] = cache_.try_emplace(observed + static_cast<char32_t>(max_edits) +
                                                  static_cast<char32_t>(unigram_cost));
  std::vector<CorrectionCandidate>& candidates = entry->second;
  if (!is_new) return candidates;
  std::vector<ScoredCandidate> results;
  float max_cost = unigram_cost + kMaxContextGain;
  const auto& word_confusions = error_model_.word_confusions;
  if (const auto known = word_confusions.find(observed); known != word_confusions.end()) {
    for (const auto& [intended, cost] : known->second) {
      ScoredCandidate& scored = results.emplace_back(ScoredCandidate{{intended, {}, cost}, cost});
      for (const Token& token : tokenize(intended)) {
        scored.candidate.terms.push_back(model_.make_term(token, intended));
        scored.total_cost += model_.compute_unigram_cost(scored.candidate.terms.back());
      }
    }
  }
  add_similar_words(observed, U"", max_edits, max_cost, results);
  if (const TextView stem = strip_possessive(observed); stem.size() < observed.size()) {
    add_similar_words(stem, TextView(observed).substr(stem.size()), max_edits, max_cost, results);
  }
  if (observed.size() > 2) add_word_splits(observed, max_cost, results);

  std::stable_sort(results.begin(), results.end(),
                   [](const auto& a, const auto& b) { return a.total_cost < b.total_cost; });
  for (ScoredCandidate& scored : results) {
    if (candidates.size() == kMaxCandidates || scored.total_cost > max_cost) break;
    candidates.push_back(std::move(scored.candidate));
  }
  return candidates;
}

}  // namespace ocrfast::language
