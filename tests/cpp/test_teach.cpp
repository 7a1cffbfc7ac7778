#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "decode/greedy.h"
#include "support.h"
#include "teach/ctc.h"
#include "teach/forced_alignment.h"
#include "teach/learner.h"
#include "teach/transcript_mismatch.h"
#include "tiny_model.h"

namespace ocrfast::teach {
namespace {

constexpr std::u32string_view kAlphabet = U" abcdefgh";

/// Returns a lattice that clearly shows character i of `text` at frame 3 * i + 2.
decode::Lattice make_clear_lattice(std::u32string_view text) {
  const size_t class_count = kAlphabet.size() + 1, frame_count = 3 * text.size() + 2;
  std::vector<float> logits(frame_count * class_count);
  for (size_t frame = 0; frame < frame_count; ++frame) {
    const size_t label = frame % 3 == 2 ? kAlphabet.find(text[frame / 3]) + 1 : nn::kBlank;
    logits[frame * class_count + label] = 18;
  }
  decode::Lattice lattice;
  lattice.fill(nn::make_logits(logits, static_cast<int>(class_count)));
  return lattice;
}

recognize::NormalizedLine make_uniform_line(int frame_count, uint8_t value) {
  recognize::NormalizedLine line;
  line.width = frame_count * nn::kFrameWidth;
  line.columns.assign(line.width * nn::kLineHeight, value);
  return line;
}

std::optional<ForcedAlignment> align_text(const decode::Lattice& lattice,
                                          std::u32string_view text) {
  return force_align(lattice, make_uniform_line(lattice.frame_count(), 100), kAlphabet, text);
}

TEST_CASE("teach: the CTC loss of one label is the sum over its three paths") {
  std::vector<float> probabilities{0.6f, 0.4f, 0.3f, 0.7f};
  const std::vector<int32_t> labels{1}, windows{0, 1};
  const double total = 0.4 * 0.3 + 0.6 * 0.7 + 0.4 * 0.7;

  CHECK(compute_ctc_gradient(probabilities, 2, labels, windows) ==
        doctest::Approx(-std::log(total)));
  CHECK(probabilities[0] == doctest::Approx(0.6 - 0.6 * 0.7 / total));
  CHECK(probabilities[3] == doctest::Approx(0.7 - 0.7 / total));
  CHECK_THROWS_WITH(compute_ctc_gradient(probabilities, 2, std::vector{2}, windows),
                    "labels has the value 2, expected 1 to 1");
}

TEST_CASE("teach: forced alignment finds known and unknown characters") {
  const decode::Lattice lattice = make_clear_lattice(U"abcd");

  for (std::u32string_view text : {U"abcd", U"abxd"}) {
    const auto alignment = align_text(lattice, text);
    REQUIRE(alignment);
    CHECK(alignment->frames == std::vector{2, 5, 8, 11});
  }
  CHECK(!align_text(lattice, std::u32string(15, U'a')));
}

TEST_CASE("teach: only trained characters can contradict a transcript") {
  const decode::Lattice lattice = make_clear_lattice(U"abcdabcdabcd");
  const auto find_mismatch = [&](std::u32string_view text) {
    return find_transcript_mismatch(align_text(lattice, text).value(), lattice,
                                    decode::decode_greedy(lattice, kAlphabet), kAlphabet, {}, text);
  };

  const TranscriptMismatch mismatch = find_mismatch(U"abcdehghabcd");
  CHECK(mismatch.begin == 4);
  CHECK(mismatch.end == 8);
  CHECK(mismatch.observed == U"abcd");
  CHECK(mismatch.score > 3);
  CHECK(find_mismatch(U"abcdabcdabcd").score == 0);
  CHECK(find_mismatch(U"abcdxyzxabcd").score == 0);
}

TEST_CASE("teach: shuffling and shifting keep each character on its glyph") {
  AugmentedLine original{make_uniform_line(20, 0), U"abcdef", {}};
  for (int i = 0; i < 6; ++i) {
    // A glyph is 6 columns wide, and its value is its character's code.
    std::fill_n(&original.line.columns[(10 + 10 * i) * nn::kLineHeight], 6 * nn::kLineHeight,
                static_cast<uint8_t>(original.text[i]));
    original.char_centers.push_back(static_cast<float>(13 + 10 * i));
  }
  AugmentedLine augmented = original;
  Rng rng(1);

  shuffle_characters(augmented, rng);
  shift_line(augmented, -2);

  CHECK(augmented.text != original.text);
  REQUIRE(std::ranges::is_permutation(augmented.text, original.text));
  for (size_t i = 0; i < 6; ++i) {
    const auto x = static_cast<size_t>(augmented.char_centers[i]);
    for (size_t column = x - 3; column < x + 3; ++column) {
      CHECK(augmented.line.columns[column * nn::kLineHeight] == uint8_t(augmented.text[i]));
    }
  }
}

TEST_CASE("teach: training lowers the loss, identically on every ISA") {
  constexpr int kWidth = 72, kHeight = 32;
  // Three rectangles at different heights, so that even random weights separate their keys.
  std::vector<uint8_t> pixels(kWidth * kHeight, 255);
  for (const Box& box : {Box{6, 5, 18, 11}, Box{30, 11, 42, 17}, Box{54, 17, 66, 23}}) {
    for (int y = box.top; y < box.bottom; ++y) {
      std::fill_n(&pixels[y * kWidth + box.left], box.width(), 0);
    }
  }
  const AlignedSample sample({pixels.data(), kWidth, kHeight, 1, kWidth}, U"axb",
                             {{0, kWidth, 5, 23, false}, {12, 36, 60}, 1.5f});
  const model::Model base = testing::make_teachable_model();
  const auto compute_loss = [&](const model::Model& taught) {
    AugmentedLine line;
    sample.normalize(1, line);
    model::LineActivations activations;
    model::compute_logits(taught, line.line.columns, activations);
    return LogitGradient().compute_ctc_loss(activations.logits, line, std::vector{2, 4, 3}, 1.5f);
  };
  model::Model untrained = base;
  untrained.add_character(U'x');

  std::optional<model::ExemplarData> first_data;
  for_each_isa([&] {
    const ReferenceLines reference_lines(base, {testing::make_random_columns(40, 7)});
    const TrainingResult result = train_memory(base, {{&sample, 5}}, 0, reference_lines, {});
    const model::ExemplarData& data = result.model.memory.data();
    CHECK(result.model.alphabet == U" abx");
    // The random keys are not whitened, so the reference line limits the gain.
    CHECK(compute_loss(result.model) < 0.75 * compute_loss(untrained));
    if (!first_data) first_data = data;
    CHECK(data.keys == first_data->keys);
    CHECK(data.votes == first_data->votes);
  });
  CHECK(base.memory.empty());
}

}  // namespace
}  // namespace ocrfast::teach
