#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "decode/greedy.h"
#include "image/edge_profile.h"
#include "line_logits.h"
#include "random_layers.h"
#include "recognize/recognizer.h"
#include "recognize/text_score.h"
#include "recognize/word_decoding.h"
#include "support.h"

namespace ocrfast::recognize {
namespace {

using testing::build_logits;

constexpr std::u32string_view kLineAlphabet = U"abcdeABCDE012. ";

/// A white grayscale image, on which black rectangles represent characters.
class Canvas {
 public:
  Canvas(int width, int height) : width_(width), height_(height), pixels_(width * height, 255) {}

  void fill_box(const Box& box) {
    for (int y = box.top; y < box.bottom; ++y)
      std::fill_n(&pixels_[y * width_ + box.left], box.width(), 0);
  }

  image::Image view() const { return {pixels_.data(), width_, height_, 1, width_}; }
  Box bounds() const { return {0, 0, width_, height_}; }

  image::LineImage crop_line() const {
    image::LineImage line;
    image::crop_line(view(), {bounds()}, line);
    return line;
  }

 private:
  int width_, height_;
  std::vector<uint8_t> pixels_;
};

/// Draws vertical strokes from x = 20 to 376. At a slope of 0, they span y = 20 to 38.
Canvas draw_strokes(float slope = 0) {
  Canvas canvas(400, 80);
  for (int x = 20; x < 380; x += 6) {
    const int top = 20 + static_cast<int>(slope * static_cast<float>(x));
    canvas.fill_box({x, top, x + 2, top + 18});
  }
  return canvas;
}

model::Model make_random_model(std::u32string_view alphabet) {
  return {testing::make_encoder_layers().views(),
          make_random_values<int8_t>((alphabet.size() + 1) * 16, -128, 127),
          std::u32string(alphabet)};
}

std::vector<Word> decode_frames(const nn::Logits& logits) {
  decode::Lattice lattice;
  lattice.fill(logits);
  return decode::decode_greedy(lattice, kLineAlphabet);
}

std::u32string join_texts(const std::vector<Word>& words) {
  std::u32string text;
  for (const Word& word : words) text += (text.empty() ? U"" : U" ") + word.text;
  return text;
}

/// A line whose characters are rectangles at an advance of three frames, with matching logits.
class BlockLine {
 public:
  /// A character is 18 pixels high if `heights` has an H at its index, and otherwise 12.
  BlockLine(std::u32string_view text, std::string_view heights,
            const std::vector<testing::FrameAlternative>& alternatives = {})
      : canvas_(static_cast<int>(text.size()) * 12 + 40, 40) {
    const int right = canvas_.bounds().right - 20;
    const LineMetrics metrics{20, right, 10, 28, false};
    LineHypothesis& best = workspace_.best;
    normalize_line(canvas_.crop_line().pixels, metrics, 1, best.line);
    std::u32string frames(best.line.width / nn::kFrameWidth, U'~');
    for (size_t i = 0; i < text.size(); ++i) {
      const int frame = 2 + 3 * static_cast<int>(i);
      frames[frame] = text[i];
      if (text[i] == U' ') continue;
      const auto x = static_cast<int>(best.line.to_line_x(frame * nn::kFrameWidth + 1.0f));
      char_boxes.push_back({x - 3, heights[i] == 'H' ? 10 : 16, x + 3, 28});
      canvas_.fill_box(char_boxes.back());
    }
    workspace_.line_image = canvas_.crop_line();
    best.metrics = metrics;
    normalize_line(workspace_.line_image.pixels, metrics, 1, best.line);
    best.activations.logits = build_logits(kLineAlphabet, frames, alternatives);
  }

  RecognizedSegment decode(const decode::DecodeOptions& options = {}) {
    LineHypothesis& best = workspace_.best;
    best.lattice.fill(best.activations.logits);
    best.words = decode_frames(best.activations.logits);
    RecognizedSegment segment{{canvas_.bounds()}};
    decode_segment(make_random_model(kLineAlphabet), nullptr, get_print_params(), options,
                   canvas_.bounds(), workspace_, segment);
    return segment;
  }

  std::vector<Box> char_boxes;

 private:
  Canvas canvas_;
  LineWorkspace workspace_;
};

decode::DecodeOptions make_choice_options(const std::vector<std::u32string>& choices) {
  return {.automaton =
              std::make_shared<decode::Automaton>(decode::Automaton::from_choices(choices))};
}

TEST_CASE("crop_line selects the channel with the most contrast") {
  // Red and green stripes have the same mean.
  std::vector<uint8_t> pixels;
  for (int i = 0; i < 100 * 20; ++i) {
    const uint8_t red = i % 4 < 2 ? 200 : 0;
    pixels.insert(pixels.end(), {red, static_cast<uint8_t>(200 - red), 0});
  }
  for_each_isa([&] {
    image::LineImage line;
    image::crop_line({pixels.data(), 100, 20, 3, 300}, {{4, 2, 96, 18}}, line);
    CHECK(line.pixels.width() == 92);
    CHECK(std::abs(line.pixels.row(5)[0] - line.pixels.row(5)[2]) == 200);
  });
}

TEST_CASE("EdgeProfile sums the gradients above the noise floor") {
  Canvas canvas(150, 20);
  canvas.fill_box({10, 5, 14, 15});
  canvas.fill_box({100, 8, 104, 15});
  for_each_isa([&] {
    const image::LineImage line = canvas.crop_line();
    const image::EdgeProfile edges(line.pixels);
    constexpr float kEdgeEnergy = 255 - 255 / 5;
    const image::RowProfile profile = edges.compute_row_profile();
    CHECK(profile[4] == 0);
    CHECK(profile[5] == 2 * kEdgeEnergy);
    CHECK(profile[8] == 4 * kEdgeEnergy);
    CHECK(edges.is_noise_free());
    CHECK(edges.find_column_range(5, 8).right == 14);
    CHECK(edges.find_column_range(0, 20).left == 10);
    CHECK(edges.find_column_range(0, 20).right == 104);
  });
}

TEST_CASE("measure_line finds the text box and removes skew") {
  for_each_isa([] {
    image::LineImage line = draw_strokes().crop_line();
    const auto metrics = measure_line(line);
    REQUIRE(metrics);
    CHECK(metrics->left == 20);
    CHECK(metrics->top == 20);
    CHECK(metrics->baseline == 38);
    CHECK_FALSE(metrics->is_light_on_dark);
    CHECK(line.region.slope == 0);

    line = draw_strokes(0.05f).crop_line();
    CHECK(std::abs(measure_line(line)->height() - 18) <= 2);
    CHECK(std::abs(line.region.slope - 0.05f) < 0.006f);  // Two rows over the width.

    line = Canvas(100, 20).crop_line();
    CHECK_FALSE(measure_line(line));
  });
}

TEST_CASE("normalize_line maps the text to fixed rows and erases vertical rules") {
  Canvas canvas(80, 40);
  canvas.fill_box({20, 10, 26, 28});
  canvas.fill_box({50, 0, 52, 40});
  for_each_isa([&] {
    NormalizedLine line;
    normalize_line(canvas.crop_line().pixels, {20, 58, 10, 28, false}, 1, line);
    REQUIRE(line.width == 48);
    REQUIRE(line.origin == 15);
    std::vector<uint8_t> expected(48 * nn::kLineHeight);
    for (int x = 5; x < 11; ++x) {
      std::fill_n(&expected[x * nn::kLineHeight + kTopRow], kBaselineRow - kTopRow, 127);
    }
    CHECK(std::ranges::equal(line.columns, expected));
  });
}

TEST_CASE("screen_detected_region rejects a core much taller than the detected text") {
  LineMetrics metrics{0, 200, 10, 22, false};
  metrics.has_certain_polarity = metrics.is_noise_free = true;
  const TextRegion region{{0, 0, 200, 32}, 0, 12.0f};
  metrics.core_height = 12;
  CHECK(screen_detected_region(region, true, metrics, 4, {}));
  metrics.core_height = 24;
  CHECK_FALSE(screen_detected_region(region, true, metrics, 4, {}));
}

TEST_CASE("compute_x_scale widens only condensed lines") {
  CHECK(compute_x_scale(10, 30) == 1);
  CHECK(compute_x_scale(10, 20) == doctest::Approx(1.25 * 2.3 / 2));
  CHECK(compute_x_scale(10, 5) == XScaleParams{}.max_x_scale);
}

TEST_CASE("Text score and sequence probability fall with ambiguity") {
  LineHypothesis hypothesis;
  hypothesis.lattice.fill(build_logits(kLineAlphabet, U"~1~~~2~", {{3, U'0', std::log(3.0f)}}));
  hypothesis.words = decode::decode_greedy(hypothesis.lattice, kLineAlphabet);
  CHECK(compute_sequence_probability(hypothesis, {}) == doctest::Approx(0.75));
  CHECK(compute_text_score(hypothesis.words) == 2);
  hypothesis.words[0].characters[0].confidence = 0;
  CHECK(compute_text_score(hypothesis.words) == 0.5f);
}

TEST_CASE("suppress_leaders removes dots only from long runs") {
  decode::Lattice lattice;
  lattice.fill(build_logits(kLineAlphabet, U"a.~.b~~.~~~~.~~~~~.~~~~~.~~1"));
  const auto decode_lattice = [&] { return decode::decode_greedy(lattice, kLineAlphabet); };
  CHECK(suppress_leaders(decode_lattice(), 20, lattice));
  CHECK(join_texts(decode_lattice()) == U"a..b1");
  CHECK_FALSE(suppress_leaders(decode_lattice(), 20, lattice));
}

TEST_CASE("split_numbers splits at an unusually large pitch") {
  auto words = decode_frames(build_logits(kLineAlphabet, U"1~~~2~~~0~~~~~~~2~~~1"));
  split_numbers({}, words);
  CHECK(join_texts(words) == U"120 21");
  words = decode_frames(build_logits(kLineAlphabet, U"1~~~~~~~2~~~~~~~0"));
  split_numbers({}, words);
  CHECK(join_texts(words) == U"120");
}

TEST_CASE("Character boxes fit the foreground") {
  for_each_isa([] {
    BlockLine line(U"Aa ce", "H....");
    std::vector<Box> boxes;
    for (const Word& word : line.decode().words) {
      for (const Character& character : word.characters) boxes.push_back(character.box);
    }
    CHECK(boxes == line.char_boxes);
  });
}

TEST_CASE("Small capitals in running text become lowercase") {
  CHECK(join_texts(BlockLine(U"acedace ABCD", "........H...").decode().words) == U"acedace Abcd");
  CHECK(join_texts(BlockLine(U"acedace ABCD", "........HHHH").decode().words) == U"acedace ABCD");
  CHECK(join_texts(BlockLine(U"ace ABCD", "....H...").decode().words) == U"ace ABCD");
}

TEST_CASE("Constraints accept small capitals in either case") {
  const auto decode_line = [](const decode::DecodeOptions& options) {
    RecognizedSegment segment = BlockLine(U"acedace ABCD", "........H...").decode(options);
    decode_constrained_line(options, std::array{&segment});
    return join_texts(segment.words);
  };
  CHECK(decode_line(make_choice_options({U"acedace Abcd"})) == U"acedace Abcd");
  CHECK(decode_line(make_choice_options({U"acedace ABCD"})) == U"acedace ABCD");
  CHECK(decode_line(make_choice_options({U"acedace ABCD", U"acedace Abcd"})) == U"acedace Abcd");
  CHECK(decode_line(make_choice_options({U"acedace abcd"})).empty());
  CHECK(decode_line({.allowed_characters = U"ABCDabcde"}) == U"acedace Abcd");
  CHECK(decode_line({.allowed_characters = U"ABCD"}) == U"ABCD");
}

TEST_CASE("Constraints apply to all segments of a line together") {
  const auto decode_line = [](const std::u32string& choice) {
    const decode::DecodeOptions options = make_choice_options({choice});
    RecognizedSegment left = BlockLine(U"ace", "...").decode(options);
    RecognizedSegment right = BlockLine(U"1D", "HH", {{5, U'0', 2}}).decode(options);
    decode_constrained_line(options, std::array{&left, &right});
    const float confidence = left.words.empty() ? 0 : left.words[0].confidence;
    return std::pair(join_texts(left.words) + U'|' + join_texts(right.words), confidence);
  };
  CHECK(decode_line(U"ace 10").first == U"ace|10");
  CHECK(decode_line(U"ace dace").first == U"|");
  // A short segment may be deleted to satisfy the constraint, which the confidence then reports.
  const auto [text, confidence] = decode_line(U"ace");
  CHECK(text == U"ace|");
  CHECK(confidence < 0.5f);
}

TEST_CASE("Recognizers of different models are independent, and identical on every ISA") {
  std::u32string large_alphabet;
  for (char32_t character = 0x4E00; large_alphabet.size() < 12000; ++character) {
    large_alphabet += character;
  }
  const model::Model small_model = make_random_model(kLineAlphabet);
  const model::Model large_model = make_random_model(large_alphabet);
  const Canvas canvas = draw_strokes();
  const auto recognize_text = [&](Recognizer& recognizer) {
    const LineHypothesis* best = recognizer.find_best_hypothesis(canvas.view(), {{0, 0, 80, 80}});
    REQUIRE(best);
    return join_texts(best->words);
  };
  for (const RecognizerParams& params : {get_print_params(), get_handwriting_params()}) {
    const auto recognize_alone = [&](const model::Model& model) {
      Recognizer recognizer(model, params);
      return recognize_text(recognizer);
    };
    const std::u32string small_text = recognize_alone(small_model);
    const std::u32string large_text = recognize_alone(large_model);
    REQUIRE_FALSE(large_text.empty());
    for_each_isa([&] {
      Recognizer first(small_model, params), second(large_model, params);
      CHECK(recognize_text(first) == small_text);
      CHECK(recognize_text(second) == large_text);
      CHECK(recognize_text(first) == small_text);
    });
  }
}

}  // namespace
}  // namespace ocrfast::recognize
