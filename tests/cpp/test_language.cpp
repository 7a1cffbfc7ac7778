#include <doctest/doctest.h>

#include <cmath>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "language/corpus.h"
#include "language/correction.h"
#include "language/gap_filling.h"
#include "language/literals.h"
#include "language/spelling_key.h"
#include "support.h"

namespace ocrfast::language {
namespace {

std::shared_ptr<const NgramModel> make_unigram_model(std::vector<uint8_t> costs) {
  std::vector<NgramModel::Table> tables(1);
  tables[0].costs = std::move(costs);
  return std::make_shared<NgramModel>(std::move(tables));
}

/// A unigram model of five words, with a uniform spelling model.
LanguageModel make_small_language_model() {
  const std::vector<uint32_t> bucket_sizes{0, 0, 0, 3, 0, 1, 1};
  const auto words = std::make_shared<lexicon::Lexicon>(U"catcutthehousemodern", bucket_sizes,
                                                        std::vector<double>{30, 3, 100, 20, 10});
  std::vector<uint8_t> costs(kFirstWord, 50);
  for (lexicon::WordId id = 0; id < words->size(); ++id) {
    costs.push_back(static_cast<uint8_t>(words->compute_unigram_cost(id) / kCostStep));
  }
  const Text alphabet = U"etaoinshrdlcumb";
  const auto char_model = make_unigram_model(std::vector<uint8_t>(alphabet.size() + 2, 35));
  return LanguageModel(words, std::vector<uint8_t>(words->size()),
                       {{make_unigram_model(costs), 1, {}, {}}},
                       SpellingModel(alphabet, char_model, {}));
}

ErrorModel make_small_error_model() {
  return {lexicon::Confusions({{U"b", U"h", 3}, {U"rn", U"m", 3}, {U"", U" ", 5}, {U" ", U"", 5}},
                              {8, 8, 8, 8}),
          {}};
}

/// Three tokens. The only bigram is (0, 1).
std::vector<NgramModel::Table> make_bigram_tables() {
  return {{{}, {10, 20, 30}, {4, 0, 0}, {0, 1, 1, 1}}, {{1}, {5}, {}, {}}};
}

TEST_CASE("tokenize separates words, numbers, punctuation and missing spans") {
  const TextView text = U"“It's 12,” s•id 〈◊〉 dogs'";
  std::vector<Text> texts;
  std::vector<TokenId> kinds;
  for (const Token& token : tokenize(text)) {
    texts.emplace_back(token.get_text(text));
    kinds.push_back(token.kind);
  }
  CHECK((texts == std::vector<Text>{U"It's", U"12", U",", U"s•id", U"◊", U"dogs"}));
  CHECK((kinds == std::vector<TokenId>{kFirstWord, kNumber, get_punctuation_id(U','), kFirstWord,
                                       kUnknown, kFirstWord}));
}

TEST_CASE("Corpus counts capitals only in the middle of a sentence and line") {
  Corpus corpus;
  corpus.add_text(U"Rose saw Rose. Rose saw\nRose saw rose");
  CHECK((corpus.words == std::vector<Text>{U"rose", U"saw"}));
  CHECK((corpus.mid_sentence_counts == std::vector<uint32_t>{2, 3}));
  CHECK((corpus.capitalized_counts == std::vector<uint32_t>{1, 0}));
}

TEST_CASE("Document counts words ignoring case, except those with gaps") {
  const Document document(U"The cat. the c•t");
  CHECK(document.count_occurrences(U"THE") == 2);
  CHECK(document.count_occurrences(U"c•t") == 0);
  CHECK(document.starts_sentence(3));
  CHECK_FALSE(document.starts_sentence(1));
}

TEST_CASE("historical spellings have the same spelling key") {
  CHECK((compute_spelling_key(U"Vertue") == compute_spelling_key(U"uertu")));
  CHECK((compute_spelling_key(U"chastitie") == compute_spelling_key(U"chastity")));
  CHECK((compute_spelling_key(U"make") != compute_spelling_key(U"take")));
}

TEST_CASE("is_literal accepts addresses, paths and codes but not misrecognized words") {
  for (TextView chunk : {U"a@b.org", U"/usr/bin", U"notes.txt", U"B12", U"10kg", U"f(x)"}) {
    CHECK(is_literal(chunk));
  }
  for (TextView chunk : {U"tbe", U"rep0rt", U"(word),", U"1"}) CHECK_FALSE(is_literal(chunk));
}

TEST_CASE("NgramModel uses a stored bigram and otherwise backs off") {
  const NgramModel model(make_bigram_tables());
  NgramModel::State state{};
  CHECK(model.score_next(state, 0) == doctest::Approx(1.0));
  NgramModel::State copy = state;
  CHECK(model.score_next(state, 1) == doctest::Approx(0.5));
  CHECK(model.score_next(copy, 2) == doctest::Approx(0.4 + 3.0));
}

TEST_CASE("NgramModel rejects inconsistent tables") {
  auto tables = make_bigram_tables();
  tables[0].backoffs.pop_back();
  CHECK_THROWS_WITH_AS(NgramModel{tables}, "n-gram array 0.backoffs has 2 elements, expected 3",
                       std::invalid_argument);
  tables = make_bigram_tables();
  tables[0].starts = {0, 2, 1, 1};
  CHECK_THROWS_AS(NgramModel{tables}, std::invalid_argument);
}

TEST_CASE("SpellingModel completes a pattern in order of cost") {
  const SpellingModel model(U"ab", make_unigram_model({10, 50, 20, 5}), {});
  CHECK((model.complete_pattern(U"A•", kGap) == std::vector<Text>{U"ab", U"aa"}));
  CHECK(model.compute_cost(U"abz") == doctest::Approx(2.0 + 0.5 + 5.0 + 1.0));
}

Text correct_text(const LanguageModel& model, const ErrorModel& error_model, TextView text) {
  Text result(text);
  const std::vector<TextChange> changes = find_corrections(model, error_model, text);
  for (auto change = changes.rbegin(); change != changes.rend(); ++change) {
    result.replace(change->begin, change->end - change->begin, change->replacement);
  }
  return result;
}

TEST_CASE("find_corrections corrects, splits and joins words and preserves formatting") {
  const LanguageModel model = make_small_language_model();
  const ErrorModel error_model = make_small_error_model();
  for_each_isa([&] {
    CHECK((correct_text(model, error_model, U"Tbe  rnodern\nHOUSE.") == U"The  modern\nHOUSE."));
    CHECK((correct_text(model, error_model, U"thecat") == U"the cat"));
    CHECK((correct_text(model, error_model, U"the hou se") == U"the house"));
    CHECK((correct_text(model, error_model, U"the rnod-\nern") == U"the mod-\nern"));
    CHECK((correct_text(model, error_model, U"tbe@house.org") == U"tbe@house.org"));
    CHECK(correct_text(model, error_model, U"").empty());
  });
}

TEST_CASE("fill_gaps ranks completions by frequency, within the requested range") {
  const LanguageModel model = make_small_language_model();
  for_each_isa([&] {
    const auto words = fill_gaps(model, U"t•e c•t", 4, 7, 2);
    REQUIRE(words.size() == 1);
    CHECK(words[0].begin == 4);
    REQUIRE(words[0].completions.size() == 2);
    CHECK((words[0].completions[0].word == U"cat"));
    CHECK((words[0].completions[1].supplied == std::vector<Text>{U"u"}));
    for (const float feature : words[0].features) CHECK(std::isfinite(feature));
  });
}

TEST_CASE("fill_gaps handles a miscounted run and skips a word with too many gaps") {
  const LanguageModel model = make_small_language_model();
  CHECK((fill_gaps(model, U"the mo•rn", 0, 9, 1).at(0).completions.at(0).word == U"modern"));
  const Text gaps(kMaxGapCount + 1, kGap);
  CHECK(fill_gaps(model, gaps, 0, gaps.size(), 1).at(0).completions.empty());
}

}  // namespace
}  // namespace ocrfast::language
