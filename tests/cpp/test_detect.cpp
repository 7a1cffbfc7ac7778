#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "detect/detector.h"
#include "detect/line_splitting.h"
#include "support.h"

namespace ocrfast::detect {
namespace {

/// A white grayscale image on which lines of text are imitated by rows of vertical strokes.
class StrokeCanvas {
 public:
  StrokeCanvas(int width, int height)
      : width_(width), height_(height), pixels_(width * height, 255) {}

  void fill_box(const Box& box, uint8_t gray_value = 0) {
    for (int y = box.top; y < box.bottom; ++y) {
      std::fill_n(&pixels_[y * width_ + box.left], box.width(), gray_value);
    }
  }

  void draw_line(const Box& box, float slope = 0, uint8_t gray_value = 0) {
    for (int x = box.left; x + 2 <= box.right; x += 8) {
      const auto y_offset = static_cast<int>(std::lround(slope * static_cast<float>(x - box.left)));
      fill_box({x, box.top + y_offset, x + 2, box.bottom + y_offset}, gray_value);
    }
  }

  image::Image get_image() const { return {pixels_.data(), width_, height_, 1, width_}; }

 private:
  int width_, height_;
  std::vector<uint8_t> pixels_;
};

TEST_CASE("detect: a line gives one region, identical on every ISA") {
  StrokeCanvas canvas(300, 80);
  canvas.draw_line({40, 30, 242, 42});
  for_each_isa([&] {
    const Detection detection = detect_regions(canvas.get_image());
    CHECK(detection.regions == std::vector<TextRegion>{{{34, 23, 248, 51}, 0, 12.0f}});
    CHECK(detection.text_height == 12.0f);
    CHECK(detection.skew_slope == 0);
    CHECK(detection.components.size() == 26);
  });
}

TEST_CASE("detect: a blank image has no regions and no text height") {
  for (int size : {1, 2, 3, 100}) {
    const Detection detection = detect_regions(StrokeCanvas(size, size).get_image());
    CHECK(detection.regions.empty());
    CHECK(!detection.text_height);
  }
}

TEST_CASE("detect: skewed lines are found with their slope") {
  StrokeCanvas canvas(460, 220);
  for (int top : {20, 60, 100}) canvas.draw_line({20, top, 430, top + 12}, 0.1f);
  const Detection detection = detect_regions(canvas.get_image());
  CHECK(detection.regions.size() == 3);
  CHECK(std::abs(detection.skew_slope - 0.1f) < 0.005f);
}

TEST_CASE("detect: a word gap is joined, but a gutter of the same width is not") {
  StrokeCanvas canvas(300, 140);
  const auto draw_row = [&](int top) {
    canvas.draw_line({20, top, 118, top + 12});
    canvas.draw_line({138, top, 236, top + 12});
  };
  draw_row(60);
  CHECK(detect_regions(canvas.get_image()).regions.size() == 1);
  draw_row(36), draw_row(84);
  CHECK(detect_regions(canvas.get_image()).regions.size() == 6);
}

TEST_CASE("detect: a vertical rule separates two cells") {
  StrokeCanvas canvas(300, 140);
  canvas.draw_line({20, 60, 118, 72});
  canvas.draw_line({138, 60, 236, 72});
  canvas.fill_box({127, 10, 129, 130});
  CHECK(detect_regions(canvas.get_image()).regions.size() == 2);
}

TEST_CASE("detect: three aligned thin components are a rule, but two are not") {
  const StrokeCanvas canvas(100, 100);
  std::vector<EdgeComponent> components{{{50, 10, 53, 30}, 60}, {{50, 31, 53, 51}, 60}};
  flag_table_rules(components, canvas.get_image(), {}, {});
  CHECK(std::ranges::none_of(components, &EdgeComponent::is_rule));
  components.push_back({{50, 52, 53, 72}, 60});
  flag_table_rules(components, canvas.get_image(), {}, {});
  CHECK(std::ranges::all_of(components, &EdgeComponent::is_rule));
}

TEST_CASE("detect: digit rows are merged, but not across a rule") {
  StrokeCanvas canvas(300, 80);
  const std::vector<TextRegion> digits{{{130, 20, 150, 60}, 0, 20.0f},
                                       {{80, 20, 100, 60}, 0, 20.0f}};
  CHECK(merge_digit_rows(canvas.get_image(), digits) ==
        std::vector<TextRegion>{{{58, 20, 172, 60}, 0, 20.0f}});
  canvas.fill_box({114, 0, 116, 80});
  CHECK(merge_digit_rows(canvas.get_image(), digits).size() == 2);
}

TEST_CASE("detect: touching lines are split") {
  StrokeCanvas canvas(240, 60);
  const auto split_lines = [&] {
    image::LineImage line_image;
    image::crop_line(canvas.get_image(), {{0, 0, 240, 60}, 0, 28.0f}, line_image);
    return split_touching_lines(line_image);
  };
  canvas.draw_line({20, 16, 220, 28});
  CHECK(split_lines().empty());
  canvas.draw_line({20, 32, 220, 44});
  const std::vector<TextRegion> lines = split_lines();
  REQUIRE(lines.size() == 2);
  CHECK(compute_center_y(lines[0], 100) == 22);
  CHECK(compute_center_y(lines[1], 100) == 38);
}

}  // namespace
}  // namespace ocrfast::detect
