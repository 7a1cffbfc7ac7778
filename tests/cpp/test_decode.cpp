#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "decode/confusion_network.h"
#include "decode/greedy.h"
#include "decode/word_decoder.h"
#include "line_logits.h"
#include "support.h"

namespace ocrfast::decode {
namespace {

using testing::build_logits;

constexpr std::u32string_view kAlphabet = U"abcO01 ";

Lattice build_lattice(const nn::Logits& logits) {
  Lattice lattice;
  lattice.fill(logits);
  return lattice;
}

std::u32string decode_text(const DecodeOptions& options, const nn::Logits& logits) {
  std::u32string text;
  for (const Word& word : decode_logits(options, {}, logits, kAlphabet)) {
    text += (text.empty() ? U"" : U" ") + word.text;
  }
  return text;
}

TEST_CASE("Lattice is the softmax over the classes within the margin") {
  for (const int class_count : {1, 16, 17, 300}) {
    const auto values = make_random_values<float>(3 * class_count, -20, 20);
    const nn::Logits logits = nn::make_logits(values, class_count);
    for_each_isa([&] {
      const Lattice lattice = build_lattice(logits);
      for (int frame = 0; frame < 3; ++frame) {
        const float* row = logits.row(frame);
        const float max_logit = *std::max_element(row, row + class_count);
        double sum = 0;
        size_t count = 0;
        for (int label = 0; label < class_count; ++label) {
          if (row[label] <= max_logit - Lattice::kDefaultMargin) continue;
          sum += std::exp(row[label] - max_logit), ++count;
        }
        REQUIRE(lattice[frame].size() == count);
        CHECK(row[lattice[frame][0].label] == max_logit);
        CHECK(lattice.get_max_logit(frame) == max_logit);
        for (const auto& [label, probability] : lattice[frame]) {
          CHECK(probability == doctest::Approx(std::exp(row[label] - max_logit) / sum));
        }
      }
    });
  }
}

TEST_CASE("decode_greedy merges repeats, drops blanks and splits at spaces") {
  const auto words =
      decode_greedy(build_lattice(build_logits(kAlphabet, U" aa~ab~ ~ c")), kAlphabet);
  REQUIRE(words.size() == 2);
  CHECK(words[0].text == U"aab");
  CHECK(words[1].text == U"c");
  CHECK(words[0].characters[0].frame == 1.5f);
}

TEST_CASE("ConfusionNetwork has bins for substitutions and insertions") {
  ConfusionNetwork network;
  network.add_lattice(
      build_lattice(build_logits(kAlphabet, U"~O~~a~", {{1, U'0', 2}, {3, U'b', 3}})), kAlphabet);
  REQUIRE(network.size() == 3);
  CHECK(network.bins[0].observed == U'O');
  CHECK(network.candidates[0][1].character == U'0');
  CHECK(network.candidates[0][1].cost == doctest::Approx(2));
  CHECK(network.bins[1].observed == lexicon::kEpsilon);
  CHECK(network.candidates[1][1].character == U'b');
  CHECK(network.candidates[2].size() == 1);
}

TEST_CASE("A gap separates words only if it exceeds max_gap_frames") {
  const Lattice lattice = build_lattice(build_logits(kAlphabet, U"a~~~b"));
  const auto count_words = [&](std::optional<int> max_gap_frames) {
    ConfusionNetwork network;
    network.add_lattice(lattice, kAlphabet, max_gap_frames);
    return decode_words({}, {}, network, 0, network.size()).size();
  };
  CHECK(count_words(2) == 2);
  CHECK(count_words(3) == 1);
  CHECK(count_words(std::nullopt) == 1);
}

TEST_CASE("Constraints select an alternative or reject the line") {
  const nn::Logits logits = build_logits(kAlphabet, U"~1~O~ ~a~", {{3, U'0', 2}});
  const auto make_choices = [](std::vector<std::u32string> choices) {
    return DecodeOptions{.automaton =
                             std::make_shared<Automaton>(Automaton::from_choices(choices))};
  };
  CHECK(decode_text({}, logits) == U"1O a");
  CHECK(decode_text({.allowed_characters = U"01"}, logits) == U"10");
  CHECK(decode_text(make_choices({U"10 a", U"11 a"}), logits) == U"10 a");
  CHECK(decode_text(make_choices({U"10", U"11 a"}), logits).empty());
}

TEST_CASE("Automaton rejects a state that is out of range") {
  const uint32_t accepting_state = 1;
  CHECK_THROWS_WITH(Automaton(2, {{0, U'a', U'a', 2}}, {&accepting_state, 1}),
                    "state 2 is out of range for state_count 2");
}

TEST_CASE("The confidence limit follows the logit range of the model") {
  const nn::Logits logits = build_logits(kAlphabet, U"~a~", {}, /*max_logit=*/9);
  CHECK(decode_logits({}, {}, logits, kAlphabet)[0].confidence == 0.2f);
  CHECK(decode_logits({}, {8, 10}, logits, kAlphabet)[0].confidence == doctest::Approx(0.6));
  CHECK(decode_logits({}, {5, 8}, logits, kAlphabet)[0].confidence > 0.999f);
}

}  // namespace
}  // namespace ocrfast::decode
