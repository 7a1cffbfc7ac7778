#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "image/components.h"
#include "support.h"

namespace ocrfast::image {
namespace {

constexpr int kGridWidth = 127, kGridHeight = 20;

/// Reference: adds the pixels connected to (x, y) to `component`, and clears them.
void flood_fill(std::vector<uint8_t>& pixels, int x, int y, Component& component) {
  if (x < 0 || x >= kGridWidth || y < 0 || y >= kGridHeight || !pixels[y * kGridWidth + x]) return;
  pixels[y * kGridWidth + x] = 0;
  component.box.include({x, y, x + 1, y + 1});
  ++component.area;
  for (int dy : {-1, 0, 1}) {
    for (int dx : {-1, 0, 1}) flood_fill(pixels, x + dx, y + dy, component);
  }
}

std::vector<std::array<int, 5>> to_sorted_arrays(const std::vector<Component>& components) {
  std::vector<std::array<int, 5>> arrays;
  for (const auto& [box, area] : components) {
    arrays.push_back({box.left, box.top, box.right, box.bottom, area});
  }
  std::ranges::sort(arrays);
  return arrays;
}

TEST_CASE("image: component labeling matches a flood fill") {
  for (int percent : {0, 15, 40, 60}) {
    CAPTURE(percent);
    auto pixels = make_random_values<uint8_t>(kGridWidth * kGridHeight, 0, 99, percent);
    for (uint8_t& pixel : pixels) pixel = pixel < percent;
    ComponentLabeler labeler;
    for (int y = 0; y < kGridHeight; ++y) {
      std::array<uint64_t, 2> bits{};
      for (int x = 0; x < kGridWidth; ++x) {
        bits[x / 64] |= uint64_t{pixels[y * kGridWidth + x]} << x % 64;
      }
      labeler.add_row(y, bits);
    }
    std::vector<Component> expected;
    for (int i = 0; i < kGridWidth * kGridHeight; ++i) {
      if (pixels[i]) flood_fill(pixels, i % kGridWidth, i / kGridWidth, expected.emplace_back());
    }
    const std::vector<Component> actual = labeler.get_components(kGridWidth);
    CHECK(std::ranges::is_sorted(actual, {}, [](const Component& each) { return each.box.left; }));
    CHECK(to_sorted_arrays(actual) == to_sorted_arrays(expected));
  }
}

}  // namespace
}  // namespace ocrfast::image
