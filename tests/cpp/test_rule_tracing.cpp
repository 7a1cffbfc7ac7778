#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "detect/rule_tracing.h"

namespace ocrfast::detect {
namespace {

constexpr int kRulePageSide = 200;

/// Returns the rules of a page with the gray value `get_gray(x, y)`, in `step` bytes per pixel.
template <class GetGray>
std::vector<Rule> trace_drawn_rules(int step, float skew_slope, GetGray get_gray) {
  std::vector<uint8_t> pixels;
  for (int y = 0; y < kRulePageSide; ++y)
    for (int x = 0; x < kRulePageSide; ++x) pixels.insert(pixels.end(), step, get_gray(x, y));
  const image::Image image{pixels.data(), kRulePageSide, kRulePageSide, step, kRulePageSide * step};
  const std::vector<Box> words{{10, 10, 40, 20}, {160, 180, 190, 190}};
  return trace_rules(image, {words, 10, skew_slope, true});
}

TEST_CASE("rules: faint lines and fill edges are traced in every pixel format") {
  for (int step : {1, 3, 4}) {
    const std::vector<Rule> rules = trace_drawn_rules(step, 0, [](int x, int y) -> uint8_t {
      return x == 100 && y >= 30 && y < 120 ? 230 : y >= 150 ? 247 : 255;
    });
    REQUIRE(rules.size() == 3);  // The fill has one edge, and the line has two.
    CHECK(std::abs(rules[0].start.y - 150) <= 1);
    CHECK(rules[0].end.x - rules[0].start.x >= kRulePageSide - 4);
    CHECK(std::abs(rules[1].start.x - 100) <= 1);
    CHECK(std::abs(rules[1].start.y - 30) <= 2);
    CHECK(std::abs(rules[1].end.y - 120) <= 2);
  }
}

TEST_CASE("rules: only lines with the slope of the page are traced") {
  const auto get_gray = [](int x, int y) -> uint8_t { return y == 60 + x / 6 ? 0 : 255; };
  CHECK(trace_drawn_rules(1, -1.0f / 6, get_gray).empty());
  const std::vector<Rule> rules = trace_drawn_rules(1, 1.0f / 6, get_gray);
  REQUIRE(!rules.empty());
  CHECK(rules[0].end.x - rules[0].start.x >= kRulePageSide - 4);
}

}  // namespace
}  // namespace ocrfast::detect
