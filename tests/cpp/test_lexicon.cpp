#include <doctest/doctest.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <stdexcept>
#include <utility>
#include <vector>

#include "lexicon/lexicon.h"
#include "lexicon/lookup.h"
#include "lexicon/rescoring.h"
#include "lexicon/spelling_score.h"
#include "lexicon/word_aligner.h"
#include "support.h"

namespace ocrfast::lexicon {
namespace {

Lexicon make_lexicon(const std::vector<Text>& words) {
  const std::vector<double> counts(words.size(), 1);
  Text text;
  std::vector<uint32_t> bucket_sizes;
  for (uint32_t index : Lexicon::compute_storage_order(words, counts)) {
    text += words[index];
    bucket_sizes.resize(words[index].size() + 1);
    ++bucket_sizes.back();
  }
  return Lexicon(std::move(text), bucket_sizes, counts);
}

/// The candidates of a bin cost 0, 1, 2 and so on. An underscore is kEpsilon.
BinCandidates make_bins(std::initializer_list<TextView> candidate_lists) {
  BinCandidates bins;
  for (TextView characters : candidate_lists) {
    std::vector<CharCandidate> candidates;
    for (char32_t c : characters) {
      candidates.push_back({c == U'_' ? kEpsilon : c, static_cast<float>(candidates.size())});
    }
    bins.add_bin(candidates);
  }
  return bins;
}

/// The optimal string alignment distance, with a full matrix.
int compute_reference_distance(TextView a, TextView b) {
  std::vector<std::vector<int>> distance(a.size() + 1, std::vector<int>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      int& cell = distance[i][j] = static_cast<int>(i + j);
      if (i == 0 || j == 0) continue;
      cell = std::min({distance[i - 1][j] + 1, distance[i][j - 1] + 1,
                       distance[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cell = std::min(cell, distance[i - 2][j - 2] + 1);
      }
    }
  }
  return distance.back().back();
}

}  // namespace

TEST_CASE("lexicon search matches the reference distance on every ISA") {
  Text large_alphabet(60, U'a');  // Its rare characters share bitmap classes.
  for (char32_t c = 0x4E00; c < 0x4E60; ++c) large_alphabet += c;
  for (const Text& alphabet : {Text(U"abcdABλΛ"), large_alphabet}) {
    std::mt19937 rng(1);
    const auto generate_word = [&] {
      Text word(3 + rng() % 4, 0);
      for (char32_t& c : word) c = alphabet[rng() % alphabet.size()];
      return word;
    };
    std::vector<Text> words(2400);  // Each length has more than one 512-word vector.
    std::generate(words.begin(), words.end(), generate_word);
    const Lexicon lexicon = make_lexicon(words);
    for (int trial = 0; trial < 10; ++trial) {
      const int max_edits = trial % 5;
      CAPTURE(trial);
      const Text word = generate_word();
      Query query;
      for (char32_t c : word) query.add_position(c);
      std::vector<std::pair<WordId, int>> expected;
      for (WordId id = 0; id < lexicon.size(); ++id) {
        const int edits = compute_reference_distance(fold_text(word), fold_text(lexicon.word(id)));
        if (edits <= max_edits) expected.emplace_back(id, edits);
      }
      for_each_isa([&] {
        std::vector<SearchHit> hits;
        lexicon.search(query, max_edits, hits);
        std::vector<std::pair<WordId, int>> actual;
        for (const SearchHit& hit : hits) actual.emplace_back(hit.word, hit.edits);
        CHECK((actual == expected));
      });
    }
  }
}

TEST_CASE("find returns the most frequent case variant, even if the variants are not adjacent") {
  const std::vector<uint32_t> bucket_sizes{0, 0, 0, 0, 3};
  const Lexicon lexicon(U"ΆλφαΈργοάλφα", bucket_sizes, {1, 5, 9});
  CHECK(lexicon.find(U"ΆΛΦΑ").value() == 2);
  CHECK_FALSE(lexicon.find(U"βήτα").has_value());
}

TEST_CASE("a lexicon rejects inconsistent sizes") {
  const std::vector<uint32_t> bucket_sizes{0, 0, 1};
  CHECK_THROWS_AS(Lexicon(U"abc", bucket_sizes, {1}), std::invalid_argument);
  CHECK_THROWS_WITH(Lexicon(U"ab", bucket_sizes, {1, 1}), "counts has 2 elements, expected 1");
}

TEST_CASE("look_up_word applies confusion costs, wildcards and case") {
  const Lexicon lexicon = make_lexicon({U"modern", U"Modern", U"modem"});
  const Confusions confusions({{U"rn", U"m", 0.25f}}, {});
  const auto matches = look_up_word(lexicon, U"rnod?rn", {0.5f, U'?', &confusions});
  REQUIRE(matches.size() == 2);
  CHECK((lexicon.word(matches[0].word) == U"modern" && matches[0].edits == 0.25f));
  CHECK((lexicon.word(matches[1].word) == U"modem" && matches[1].edits == 0.5f));
}

TEST_CASE("WordAligner skips bins with epsilon, within max_cost") {
  const BinCandidates bins = make_bins({U"Cc", U"i_", U"oa", U"t"});
  TextHypothesis hypothesis{U"Ciot", 0, 0};
  CHECK(WordAligner(bins, 0, 3, 2).can_align_ignoring_case(U"cat"));
  CHECK_FALSE(WordAligner(bins, 0, 3, 2).align_word(U"cat", hypothesis));
  REQUIRE(WordAligner(bins, 0, 3, 3).align_word(U"cat", hypothesis));
  CHECK((hypothesis.characters == Text{U'c', kEpsilon, U'a', U't'}));
  CHECK(hypothesis.image_cost == 3);
}

TEST_CASE("rank_hypotheses finds a lexicon word outside the n-best list") {
  const Lexicon lexicon = make_lexicon({U"people", U"the"});
  const BinCandidates bins = make_bins({U"qp", U"ce", U"ao", U"np", U"il", U"ce"});
  CHECK((rank_hypotheses(&lexicon, bins, {})[0].characters == U"people"));
  CHECK((rank_hypotheses(nullptr, bins, {})[0].characters == U"qcanic"));
  CHECK((rank_hypotheses(&lexicon, bins, {.margin = 5})[0].characters == U"qcanic"));
}

TEST_CASE("the spelling score rewards lexicon words and penalizes irregular ones") {
  const Lexicon lexicon = make_lexicon({U"cat", U"the"});
  const auto get_score = [&](TextView text) {
    return compute_spelling_score(lexicon, text).get_total();
  };
  CHECK(get_score(U"(Cat's)") > 0);
  CHECK(get_score(U"cAt") < get_score(U"cat"));
  CHECK(get_score(U"dog 1234 5mg 3f2a9c1 theCat") == 0);
  CHECK(get_score(U"12O4") < 0);
  CHECK(contains_token(lexicon, U"CAT's,"));
  CHECK(compute_period_cost(U"words.", U'a') > 0);
  CHECK(compute_period_cost(U"etc.", U'a') == 0);
}

}  // namespace ocrfast::lexicon
