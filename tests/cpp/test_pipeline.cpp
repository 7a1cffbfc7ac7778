#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "layout/segment_layout.h"
#include "pipeline/dashes.h"
#include "pipeline/filtering.h"
#include "pipeline/orientation.h"
#include "pipeline/page_assembly.h"
#include "pipeline/page_statistics.h"
#include "pipeline/trace.h"
#include "recognize/text_score.h"

namespace ocrfast::pipeline {
namespace {

using Segments = std::vector<RecognizedSegment>;
using Texts = std::vector<std::string>;

/// Each character and space is 10 pixels wide.
RecognizedSegment make_segment(const std::string& text, int left, int top, float confidence = 1,
                               int height = 20) {
  const int right = left + 10 * static_cast<int>(text.size());
  RecognizedSegment segment{
      .region = {{left, top, right, top + height}, 0, static_cast<float>(height)},
      .top = static_cast<float>(top),
      .baseline = static_cast<float>(top + height),
      .char_capacity = static_cast<float>(text.size())};
  for (int i = 0; i < std::ssize(text); ++i) {
    if (text[i] == ' ') continue;
    if (i == 0 || text[i - 1] == ' ') segment.words.emplace_back().confidence = confidence;
    Word& word = segment.words.back();
    const Box box{left + 10 * i, top, left + 10 * i + 10, top + height};
    word.text += static_cast<char32_t>(text[i]);
    word.characters.push_back({box, confidence});
    word.box.include(box);
  }
  segment.text_score = recognize::compute_text_score(segment.words);
  return segment;
}

std::string to_ascii(const Page& page) {
  const std::u32string text = join_text(page);
  return {text.begin(), text.end()};
}

Texts filter_texts(Segments segments) {
  Texts texts;
  for (const RecognizedSegment& segment : filter_segments(std::move(segments), 0))
    texts.push_back(to_ascii({{{segment.words}}}));
  return texts;
}

TEST_CASE("pipeline: the text height is the median over words, weighted by text score") {
  const PageStatisticsParams params;
  CHECK_FALSE(estimate_text_height(Segments{make_segment("A", 0, 0)}, params));
  const Segments segments{make_segment("Title", 0, 0, 1, 60), make_segment("Footer", 0, 400, 1, 9),
                          make_segment("a long line of body text", 0, 100)};
  CHECK(estimate_text_height(segments, params) == 20);
}

TEST_CASE("pipeline: an image with many blank segments is mostly non-text") {
  Segments segments(8, make_segment("", 0, 0));
  segments.push_back(make_segment("Score", 0, 0));
  CHECK_FALSE(is_mostly_non_text(segments, {}));
  segments.push_back(make_segment("", 0, 0));
  CHECK(is_mostly_non_text(segments, {}));
}

TEST_CASE("pipeline: filter_segments removes false positives") {
  const Segments segments{make_segment("Body text", 0, 0),     make_segment("", 0, 100),
                          make_segment("+----+--", 0, 200),    make_segment(".", 0, 300),
                          make_segment("l", 0, 400, 1, 50),    make_segment("x", 0, 500, 1, 6),
                          make_segment("noise", 0, 600, 0.6f), make_segment("7", 0, 700)};
  CHECK(filter_texts(segments) == Texts{"Body text", "7"});
}

TEST_CASE("pipeline: a mostly non-text image needs higher confidence") {
  Segments segments{make_segment("Score", 0, 0), make_segment("maybe", 0, 100, 0.8f)};
  CHECK(filter_texts(segments) == Texts{"Score", "maybe"});
  segments.resize(20, make_segment("", 0, 300));
  CHECK(filter_texts(segments) == Texts{"Score"});
}

TEST_CASE("pipeline: the more confident of two overlapping segments is kept") {
  const RecognizedSegment line = make_segment("one tvvo three", 0, 0, 0.8f);
  CHECK(filter_texts({line, make_segment("two", 45, 1)}) == Texts{"one", "two", "three"});
  CHECK(filter_texts({line, make_segment("two", 45, 15)}) == Texts{"one tvvo three", "two"});
}

TEST_CASE("pipeline: only a confident segment covers a long region") {
  const TextRegion word{{20, 100, 140, 120}, 0, 20.0f}, character{{20, 100, 40, 120}, 0, 20.0f},
      next_line{{20, 130, 140, 150}, 0, 20.0f};
  const auto filter_regions = [&](float confidence) {
    const Segments segments{make_segment("a complete line", 0, 100, confidence)};
    return filter_covered_regions({word, character, next_line}, segments);
  };
  CHECK(filter_regions(1) == std::vector{next_line});
  CHECK(filter_regions(0.95f) == std::vector{word, next_line});
  CHECK(filter_regions(0.8f) == std::vector{word, character, next_line});
}

TEST_CASE("pipeline: a dash needs text in its row and its column, and no dash next to it") {
  constexpr int kWidth = 400, kHeight = 100;
  const Segments table{make_segment("2.40", 200, 10), make_segment("Apples", 10, 50)};
  const auto find_dashes = [&](const std::vector<Box>& bars) {
    std::vector<uint8_t> pixels(kWidth * kHeight, 255);
    for (const Box& bar : bars) {
      for (int y = bar.top; y < bar.bottom; ++y)
        std::fill_n(&pixels[y * kWidth + bar.left], bar.width(), 0);
    }
    return find_isolated_dashes({pixels.data(), kWidth, kHeight, 1, kWidth}, bars, table, 20);
  };
  const Segments hyphens = find_dashes({{210, 60, 218, 62}});
  REQUIRE(hyphens.size() == 1);
  CHECK((hyphens[0].words[0].text == U"-"));
  CHECK(hyphens[0].words[0].box == Box{210, 60, 218, 62});
  CHECK(hyphens[0].baseline == 70);
  CHECK((find_dashes({{210, 60, 235, 62}}).at(0).words[0].text == U"—"));
  CHECK(find_dashes({{300, 60, 308, 62}}).empty());
  CHECK(find_dashes({{210, 85, 218, 87}}).empty());
  CHECK(find_dashes({{205, 60, 213, 62}, {225, 60, 233, 62}}).empty());
}

TEST_CASE("pipeline: layout boxes are deskewed") {
  Segments segments{make_segment("ab", 0, 0), make_segment("cd ef", 385, 50)};
  segments[1].region.slope = 0.125f;
  const std::vector boxes{layout::compute_layout_box(segments[0], segments[0].words, 0.125f),
                          layout::compute_layout_box(segments[1], segments[1].words, 0.125f)};
  CHECK(boxes[0].baseline == boxes[1].baseline);
  CHECK(boxes[1].slope == 0);
  CHECK(boxes[1].word_count == 2);
}

TEST_CASE("pipeline: assemble_page renumbers blocks and returns input coordinates") {
  const std::vector<uint8_t> pixels(100 * 200);
  const RotatedImage rotated({pixels.data(), 100, 200, 1, 100}, 1);
  const Segments segments{make_segment("b", 50, 0), make_segment("a", 0, 0),
                          make_segment("", 0, 30), make_segment("c", 0, 60)};
  const std::vector<layout::LayoutLine> lines{{{1, 0}, 0}, {{2}, 1}, {{3}, 2}};

  const Page page = assemble_page(segments, lines, rotated);

  CHECK(to_ascii(page) == "a b\n\nc");
  CHECK(page.rotation == 90);
  CHECK(page.lines[0].words[0].box == Box{0, 190, 20, 200});
  CHECK(page.lines[0].regions == std::vector{segments[1].region, segments[0].region});
  CHECK(page.lines[1].block_index == 1);
  CHECK(page.lines[1].rotation == 90);
}

TEST_CASE("pipeline: vertical lines must clearly dominate to change the rotation") {
  Page page{{{make_segment("Title", 0, 0).words}}};
  page.lines.push_back({make_segment(std::string(30, 'x'), 0, 0).words, 1, 270});
  CHECK(find_dominant_rotation(page) == 0);
  page.lines.push_back({make_segment("x", 0, 0).words, 2, 270});
  CHECK(find_dominant_rotation(page) == 270);
}

TEST_CASE("pipeline: run_stage returns the result with and without a trace") {
  Trace trace;
  CHECK(run_stage(nullptr, "first", [] { return 1; }) == 1);
  CHECK(run_stage(&trace, "second", [] { return 2; }) == 2);
  REQUIRE(trace.stage_times.size() == 1);
  CHECK(std::string(trace.stage_times[0].stage) == "second");
}

}  // namespace
}  // namespace ocrfast::pipeline
