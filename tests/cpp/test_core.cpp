#include <doctest/doctest.h>

#include <atomic>
#include <cmath>
#include <numbers>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "core/page.h"
#include "core/parallel.h"
#include "core/segment.h"
#include "core/statistics.h"

namespace ocrfast {
namespace {

Line make_one_word_line(std::u32string text, int block_index, const Box& box = {}) {
  Word word;
  word.characters.resize(text.size(), {box});
  word.text = std::move(text);
  word.box = box;
  return {{word}, block_index};
}

TEST_CASE("core: the right and bottom edges of a box are exclusive") {
  const Box box{0, 0, 10, 10};
  CHECK(box.overlaps({9, 9, 20, 20}));
  CHECK_FALSE(box.overlaps({10, 0, 20, 10}));
  CHECK(box.contains_center_of({8, 8, 10, 10}));
  CHECK_FALSE(box.contains_center_of({8, 8, 12, 10}));
}

TEST_CASE("core: Box::include ignores empty boxes") {
  Box box;
  box.include({5, 6, 7, 8});
  box.include({100, 100, 100, 120});
  box.include({6, 2, 9, 7});
  CHECK(box == Box{5, 2, 9, 8});
}

TEST_CASE("core: rotate_box rotates clockwise and is invertible") {
  const Box box{1, 2, 4, 8};
  CHECK(rotate_box(box, 30, 20, 0) == box);
  CHECK(rotate_box(box, 30, 20, 1) == Box{12, 1, 18, 4});
  CHECK(rotate_box(box, 30, 20, 2) == Box{26, 12, 29, 18});
  CHECK(rotate_box(rotate_box(box, 30, 20, 1), 20, 30, 3) == box);
}

TEST_CASE("core: the bounding box of a sloped region is clipped and never empty") {
  CHECK(compute_bounding_box({{0, 10, 100, 20}, 0.125f}, 100) == Box{0, 10, 100, 32});
  CHECK(compute_bounding_box({{0, 10, 100, 20}, -0.125f}, 100) == Box{0, 0, 100, 20});
  CHECK(compute_bounding_box({{0, 50, 100, 60}}, 30) == Box{0, 29, 100, 30});
}

TEST_CASE("core: an oriented box has the center line and area of its region") {
  const OrientedBox box = compute_oriented_box({{10, 20, 50, 30}, 0.75f});
  CHECK(box.center.x == 30);
  CHECK(box.center.y == 40);
  CHECK(box.width == doctest::Approx(50));
  CHECK(box.height == doctest::Approx(8));
  CHECK(std::tan(box.angle) == doctest::Approx(0.75));
}

TEST_CASE("core: corners start at the top left of the text") {
  const auto corners = compute_corners({{10, 20}, 8, 2, std::numbers::pi_v<float> / 2});
  CHECK(corners[0].x == doctest::Approx(11));
  CHECK(corners[0].y == doctest::Approx(16));
  CHECK(corners[2].x == doctest::Approx(9));
  CHECK(corners[2].y == doctest::Approx(24));
}

TEST_CASE("core: merge_regions follows the slope of the widest region") {
  const std::vector<TextRegion> regions{{{0, 8, 20, 20}}, {{40, 20, 140, 30}, 0.25f}};
  CHECK(merge_regions(regions) == TextRegion{{0, 8, 140, 20}, 0.25f});
}

TEST_CASE("core: join_text separates words, lines and blocks") {
  Page page{
      {make_one_word_line(U"a", 0), make_one_word_line(U"b", 0), make_one_word_line(U"c", 1)}};
  page.lines[0].words.push_back(page.lines[2].words[0]);
  CHECK((join_text(page) == U"a c\nb\n\nc"));
  CHECK(join_text({}).empty());
}

TEST_CASE("core: scale_boxes rounds outward and rejects an empty image") {
  Page page{{make_one_word_line(U"a", 0, {3, 3, 5, 5})}};
  scale_boxes(page, 10, 10, 5, 20);
  CHECK(page.lines[0].words[0].box == Box{1, 6, 3, 10});
  CHECK(page.lines[0].words[0].characters[0].box == Box{1, 6, 3, 10});
  CHECK_THROWS_WITH_AS(scale_boxes(page, 10, 10, 0, 20),
                       "new_width and new_height must be positive, got 0 and 20",
                       std::invalid_argument);
}

TEST_CASE("core: quantiles") {
  std::vector<float> values{5, 1, 4, 2, 3};
  CHECK(compute_quantile(values, 0) == 1);
  CHECK(compute_quantile(values, 0.5f) == 3);
  std::vector<WeightedValue> items{{30, 5}, {10, 1}, {20, 1}}, no_items;
  CHECK(compute_weighted_quantile(items, 0.5f) == 30);
  CHECK(compute_weighted_quantile(items, 0.2f) == 20);
  CHECK(compute_weighted_quantile(no_items, 0.5f) == 0);
}

TEST_CASE("core: run_on_threads joins every thread before it rethrows") {
  std::atomic<int> call_count = 0;
  const auto fail_once = [&] {
    if (call_count++ == 1) throw std::runtime_error("second call");
  };
  CHECK_THROWS_AS(run_on_threads(4, fail_once), std::runtime_error);
  CHECK(call_count == 4);
}

}  // namespace
}  // namespace ocrfast
