#include "lexicon/lookup.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <string>
#include <tuple>

#include "simd/kernels/edit_distance.h"

namespace ocrfast::lexicon {
namespace {

// Costs such as 0.1 + 0.9 must count as within a maximum of 1.
constexpr float kCostTolerance = 1e-4f;

// A search costs about as much as this many individual word comparisons.
constexpr size_t kWordsPerSearch = 16;

char32_t get_wildcard(const LookupOptions& options) {
  return options.wildcard.value_or(ObservedWord::kNoWildcard);
}

bool is_folded(TextView word) {
  return std::all_of(word.begin(), word.end(), [](char32_t c) { return fold_char(c) == c; });
}

Query build_query(TextView word, char32_t wildcard) {
  Query query;
  for (char32_t c : word) c == wildcard ? query.add_wildcard() : query.add_position(c);
  return query;
}

/// The observed word with some confusions reversed.
struct Variant {
  Text text;
  size_t fixed_prefix_length;  ///< Confusions are reversed only after this prefix.
  float remaining_cost;
};

/// Returns every variant within `remaining_cost`, or none if they exceed `max_variant_count` or
/// grow without bound.
std::vector<Variant> generate_variants(TextView word, const Confusions& confusions,
                                       float remaining_cost, size_t max_variant_count) {
  std::vector<Variant> variants{{Text(word), 0, remaining_cost}};
  for (size_t next = 0; next < variants.size(); ++next) {
    const Variant parent = variants[next];
    for (size_t position = parent.fixed_prefix_length; position <= parent.text.size(); ++position) {
      for (size_t size = 0; size <= std::min(parent.text.size() - position, kMaxConfusionLength);
           ++size) {
        for (const Confusion& confusion :
             confusions.find_by_observed(parent.text.substr(position, size))) {
          if (confusion.cost > parent.remaining_cost) break;
          if (variants.size() >= max_variant_count || parent.text.size() > 2 * kMaxWordLength)
            return {};
          variants.push_back({Text(parent.text).replace(position, size, confusion.intended),
                              position + confusion.intended.size(),
                              parent.remaining_cost - confusion.cost});
        }
      }
    }
  }
  return variants;
}

/// Returns the sorted ids of a superset of the words that cost at most `max_cost`.
std::vector<WordId> find_candidate_ids(const Lexicon& lexicon, TextView word, float max_cost,
                                       const LookupOptions& options) {
  const DefaultEditCosts& default_costs = options.confusions->default_costs();
  const float min_edit_cost = std::min({default_costs.substitution, default_costs.insertion,
                                        default_costs.deletion, default_costs.transposition});
  const size_t max_variant_count =
      max_cost < min_edit_cost * (simd::kMaxSlicedEdits + 1) ? lexicon.size() / kWordsPerSearch : 0;
  const std::vector<Variant> variants =
      generate_variants(word, *options.confusions, max_cost, max_variant_count);
  std::vector<WordId> ids;
  if (max_variant_count == 0 || variants.empty()) {
    ids.resize(lexicon.size());
    std::iota(ids.begin(), ids.end(), 0);
    return ids;
  }
  std::vector<SearchHit> hits;
  for (const Variant& variant : variants) {
    lexicon.search(build_query(variant.text, get_wildcard(options)),
                   static_cast<int>(variant.remaining_cost / min_edit_cost), hits);
  }
  for (const SearchHit& hit : hits) ids.push_back(hit.word);
  std::sort(ids.begin(), ids.end());
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  return ids;
}

std::vector<WordMatch> find_weighted_matches(const Lexicon& lexicon, TextView word, float max_cost,
                                             const LookupOptions& options) {
  ObservedWord observed(*options.confusions, word, get_wildcard(options));
  std::vector<WordMatch> matches;
  for (WordId id : find_candidate_ids(lexicon, word, max_cost, options)) {
    const float cost = observed.compute_cost(lexicon.word(id), max_cost);
    if (cost <= max_cost) matches.push_back({id, cost});
  }
  return matches;
}

std::vector<WordMatch> find_unweighted_matches(const Lexicon& lexicon, TextView word, int max_edits,
                                               char32_t wildcard) {
  thread_local std::vector<SearchHit> hits;
  hits.clear();
  lexicon.search(build_query(word, wildcard), max_edits, hits);
  std::vector<WordMatch> matches;
  matches.reserve(hits.size());
  const bool query_is_folded = is_folded(word);
  for (auto [id, edits] : hits) {
    // The search ignores case, so its distance is a lower bound.
    if (!query_is_folded || !is_folded(lexicon.word(id))) {
      edits =
          count_edits(word.size(), lexicon.word(id), max_edits, [&](size_t position, char32_t c) {
            return word[position] == c || word[position] == wildcard;
          });
    }
    if (edits <= max_edits) matches.push_back({id, static_cast<float>(edits)});
  }
  return matches;
}

}  // namespace

std::vector<WordMatch> look_up_word(const Lexicon& lexicon, TextView word,
                                    const LookupOptions& options) {
  check_word_length(word);
  if (!(options.max_edits >= 0)) {
    throw std::invalid_argument("max_edits must be at least 0, not " +
                                std::to_string(options.max_edits));
  }
  const float max_cost = std::min<float>(options.max_edits, 2 * kMaxWordLength) + kCostTolerance;
  std::vector<WordMatch> matches =
      options.confusions ? find_weighted_matches(lexicon, word, max_cost, options)
                         : find_unweighted_matches(lexicon, word, static_cast<int>(max_cost),
                                                   get_wildcard(options));
  std::sort(matches.begin(), matches.end(), [&](const WordMatch& a, const WordMatch& b) {
    return std::tuple(a.edits, lexicon.count(b.word), a.word) <
           std::tuple(b.edits, lexicon.count(a.word), b.word);
  });
  return matches;
}

}  // namespace ocrfast::lexicon
