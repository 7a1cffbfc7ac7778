#include <doctest/doctest.h>

#include <iterator>
#include <stdexcept>
#include <utility>
#include <vector>

#include "layout/line_geometry.h"
#include "layout/reading_order.h"

namespace ocrfast::layout {
namespace {

using Lines = std::vector<std::vector<int>>;

/// Appends three boxes that are 10 pixels high and 15 apart.
void add_column(std::vector<LayoutBox>& boxes, float left, float width, int word_count,
                float top = 0) {
  for (float y : {top, top + 15, top + 30}) {
    boxes.push_back({left, y, left + width, y + 10, 0, word_count});
  }
}

Lines compute_order(const std::vector<LayoutBox>& boxes, const LayoutParams& params = {}) {
  Lines lines;
  for (const LayoutLine& line : analyze_layout(boxes, {}, params)) {
    lines.push_back(line.segment_indices);
  }
  return lines;
}

TEST_CASE("layout: an empty page has no lines") { CHECK(analyze_layout({}).empty()); }

TEST_CASE("layout: columns of prose follow one another") {
  std::vector<LayoutBox> boxes;
  add_column(boxes, 240, 200, 6, 20);
  add_column(boxes, 0, 200, 6, 20);
  CHECK(compute_order(boxes) == Lines{{3}, {4}, {5}, {0}, {1}, {2}});
  CHECK(compute_order(boxes, {.zones = {.max_depth = 0}}) == Lines{{3, 0}, {4, 1}, {5, 2}});

  boxes.push_back({100, 0, 340, 10, 0, 3});  // A heading that spans the gutter.
  CHECK(compute_order(boxes) == Lines{{6}, {3}, {4}, {5}, {0}, {1}, {2}});
}

TEST_CASE("layout: each row of a table is one line") {
  std::vector<LayoutBox> boxes;
  for (float left : {0, 100, 200}) add_column(boxes, left, 40, 1);
  CHECK(compute_order(boxes) == Lines{{0, 3, 6}, {1, 4, 7}, {2, 5, 8}});
}

TEST_CASE("layout: line numbers belong to the prose on their right") {
  std::vector<LayoutBox> boxes;
  add_column(boxes, 0, 200, 6);
  add_column(boxes, 260, 10, 1);
  add_column(boxes, 285, 200, 6);
  CHECK(compute_order(boxes) == Lines{{0}, {1}, {2}, {3, 6}, {4, 7}, {5, 8}});
}

TEST_CASE("layout: aligned word gaps are not a gutter") {
  std::vector<LayoutBox> boxes;
  add_column(boxes, 0, 200, 6);
  add_column(boxes, 211, 200, 6);
  for (LayoutBox& box : boxes) box.word_gap = 11;
  CHECK(compute_order(boxes) == Lines{{0, 3}, {1, 4}, {2, 5}});
  for (LayoutBox& box : boxes) box.word_gap = 4;
  CHECK(compute_order(boxes) == Lines{{0}, {1}, {2}, {3}, {4}, {5}});
}

TEST_CASE("layout: aligned double spaces of two lines are not a gutter") {
  std::vector<LayoutBox> boxes;
  for (float top : {0, 15})
    for (float left : {0, 213}) boxes.push_back({left, top, left + 200, top + 10, 0, 6, 4});
  CHECK(compute_order(boxes) == Lines{{0, 1}, {2, 3}});
}

TEST_CASE("layout: a running header precedes the columns") {
  std::vector<LayoutBox> boxes{{0, 0, 80, 10, 0, 2}, {420, 0, 440, 10, 0, 0}};
  add_column(boxes, 0, 200, 6, 26);
  add_column(boxes, 240, 200, 6, 26);
  CHECK(compute_order(boxes) == Lines{{0, 1}, {2}, {3}, {4}, {5}, {6}, {7}});
}

TEST_CASE("layout: each column keeps its own heading") {
  std::vector<LayoutBox> boxes{{0, 0, 120, 18, 0, 1}};
  add_column(boxes, 0, 200, 6, 50);
  boxes.push_back({240, 0, 360, 18, 0, 1});
  add_column(boxes, 240, 200, 6, 50);
  CHECK(compute_order(boxes) == Lines{{0}, {1}, {2}, {3}, {4}, {5}, {6}, {7}});
}

TEST_CASE("layout: framed cards are read one by one from the left") {
  std::vector<LayoutBox> boxes;
  LayoutRules rules;
  for (float left : {0, 100, 200}) {
    add_column(boxes, left + 10, 40, 1, 10);
    rules.horizontal.push_back({{left, left + 80}, 60});
    rules.vertical.insert(rules.vertical.end(), {{{0, 60}, left}, {{0, 60}, left + 80}});
  }
  const std::vector<LayoutLine> lines = analyze_layout(boxes, rules);
  REQUIRE(lines.size() == boxes.size());
  for (int i = 0; i < std::ssize(lines); ++i) CHECK(lines[i].segment_indices == std::vector{i});
}

TEST_CASE("layout: columns flow around a caption in their gutter") {
  std::vector<LayoutBox> boxes;
  for (const bool is_right : {false, true}) {
    add_column(boxes, is_right ? 240 : 0, 200, 6);
    add_column(boxes, is_right ? 300 : 0, 140, 4, 45);
    add_column(boxes, is_right ? 240 : 0, 200, 6, 90);
  }
  add_column(boxes, 170, 100, 2, 45);
  Lines expected;
  for (int i = 0; i < std::ssize(boxes); ++i) expected.push_back({i});
  CHECK(compute_order(boxes) == expected);
}

TEST_CASE("layout: each page of a spread is deskewed on its own") {
  std::vector<LayoutBox> boxes;
  Lines expected;
  for (const auto& [page_left, slope] : {std::pair(0.0f, 0.06f), std::pair(520.0f, -0.06f)}) {
    for (float x : {0, 216}) {
      for (float y = 0; y < 450; y += 15) {
        const float left = page_left + x - slope * y, top = y + slope * (x - 108);
        expected.push_back({static_cast<int>(boxes.size())});
        boxes.push_back({left, top, left + 200, top + 10, slope, 6});
      }
    }
  }
  CHECK(compute_order(boxes) == expected);
}

TEST_CASE("layout: the edges of one line merge into one rule") {
  const std::vector<Rule> edges{
      {{0, 50}, {100, 50}}, {{104, 52}, {200, 52}}, {{0, 80}, {200, 80}}, {{60, 0}, {60, 80}}};
  const LayoutRules rules = deskew_rules(edges, 0, 10);
  REQUIRE(rules.horizontal.size() == 2);
  CHECK(rules.horizontal[0].extent.length() == 200);
  CHECK(have_intersection(rules.horizontal[0], rules.vertical.at(0), 10));
  CHECK(!have_intersection(rules.horizontal[1], rules.vertical.at(0), 10));
}

TEST_CASE("layout: a block starts where the line spacing increases") {
  std::vector<LayoutBox> boxes;
  add_column(boxes, 0, 200, 6);
  add_column(boxes, 0, 200, 6, 70);
  std::vector<int> block_indices;
  for (const LayoutLine& line : analyze_layout(boxes)) block_indices.push_back(line.block_index);
  CHECK(block_indices == std::vector{0, 0, 0, 1, 1, 1});
}

TEST_CASE("layout: sloped boxes are compared at their facing ends") {
  CHECK(compute_order({{0, 0, 200, 10, 0.05f, 4}, {205, 10, 405, 20, 0.05f, 4}}) == Lines{{0, 1}});
  CHECK(compute_order({{0, 0, 200, 10, 0, 4}, {205, 10, 405, 20, 0, 4}}) == Lines{{0}, {1}});
}

TEST_CASE("layout: the baseline ignores descenders and outliers at every rotation") {
  std::vector<Box> upright;
  for (int i = 0; i < 12; ++i) upright.push_back({10 * i, i, 10 * i + 10, 20 + i});
  upright[2].bottom += 6;  // The descender of "g".
  upright[7].bottom += 9;  // An underline.
  for (int quarter_turns = 0; quarter_turns < 4; ++quarter_turns) {
    std::vector<Box> boxes;
    Box line_box;
    for (const Box& box : upright) {
      boxes.push_back(rotate_box(box, 200, 100, (4 - quarter_turns) % 4));
      line_box.include(boxes.back());
    }
    const Baseline baseline = fit_baseline(U"abgcdehiklmn", boxes, line_box, quarter_turns);
    CHECK(baseline.slope == doctest::Approx(0.1));
    CHECK(baseline.offset == doctest::Approx(19.5 - 36));
  }
}

TEST_CASE("layout: fit_baseline validates its arguments") {
  const std::vector<Box> boxes{{0, 0, 10, 10}};
  CHECK(fit_baseline(U"g", boxes, boxes[0], 0).offset == 0);
  CHECK_THROWS_AS(fit_baseline(U"ab", boxes, boxes[0], 0), std::invalid_argument);
  CHECK_THROWS_AS(fit_baseline(U"a", boxes, boxes[0], 4), std::invalid_argument);
}

TEST_CASE("layout: rows join lines that are side by side") {
  const std::vector<Box> boxes{{100, 2, 150, 22}, {0, 30, 50, 50}, {0, 0, 40, 20}};
  CHECK(group_rows(boxes, 0) == Lines{{2, 0}, {1}});
  CHECK(group_rows(boxes, 2) == Lines{{1}, {0, 2}});
}

TEST_CASE("layout: word gaps") {
  const std::vector<Box> words{{0, 0, 40, 20}, {75, 2, 95, 22}, {96, 0, 106, 20}};
  CHECK(compute_word_gaps(words) == std::vector<Box>{{40, 2, 75, 20}, {95, 2, 96, 20}});
  CHECK(count_gap_spaces(words, 7, 0) == std::vector{3, 1});
  CHECK(compute_word_gaps({}).empty());
}

}  // namespace
}  // namespace ocrfast::layout
