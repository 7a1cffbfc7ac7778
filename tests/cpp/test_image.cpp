#include <doctest/doctest.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "image/alpha.h"
#include "image/grayscale.h"
#include "image/histogram.h"
#include "image/image.h"
#include "image/pyramid.h"
#include "support.h"

namespace ocrfast::image {
namespace {

constexpr int kTestWidths[] = {1, 2, 31, 64, 67, 130};
constexpr int kTestHeight = 37;

/// Calls `test(image)` for random images of each width and pixel size, on every ISA.
template <class Test>
void for_each_random_image(const Test& test) {
  for_each_isa([&] {
    for (const int step : {1, 3, 4}) {
      for (const int width : kTestWidths) {
        CAPTURE(step);
        CAPTURE(width);
        const auto pixels = make_random_values<uint8_t>(width * step * kTestHeight, 0, 255);
        test(Image{pixels.data(), width, kTestHeight, step, width * step});
      }
    }
  });
}

/// Returns `get_value(x, y)` for every pixel of `image`, in row-major order.
template <class Getter>
std::vector<int> map_pixels(const Image& image, const Getter& get_value) {
  std::vector<int> values;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) values.push_back(get_value(x, y));
  }
  return values;
}

std::vector<int> list_gray_values(const Image& image) {
  return map_pixels(image, [&](int x, int y) { return image.get_gray_value(x, y); });
}

TEST_CASE("image: get_gray_value clamps coordinates, also in a crop") {
  const uint8_t pixels[] = {1, 2, 3, 4, 5, 6};
  const Image image{pixels, 3, 2, 1, 3};
  CHECK(image.get_gray_value(-5, -5) == 1);
  CHECK(image.get_gray_value(9, 9) == 6);
  CHECK(image.crop({1, 1, 2, 2}).get_gray_value(9, -9) == 5);
}

TEST_CASE("image: pack_image views packed pixels and copies others") {
  const uint8_t pixels[] = {1, 2, 3, 4, 5, 6};
  simd::Buffer<uint8_t> storage;
  CHECK(pack_image({pixels, 3, 2, 1, 1, 3, 1}, storage).data == pixels);
  CHECK(pack_image({pixels + 2, 2, 1, 3, 3, 6, -1}, storage).data == pixels);
  CHECK(storage.empty());
  const Image transposed = pack_image({pixels, 2, 3, 1, 3, 1, 1}, storage);
  CHECK(list_gray_values(transposed) == std::vector{1, 4, 2, 5, 3, 6});
}

TEST_CASE("image: rotations move each pixel clockwise") {
  for_each_random_image([](const Image& image) {
    simd::Buffer<uint8_t> storage;
    const int right = image.width - 1, bottom = image.height - 1;
    for (int quarter_turns = 1; quarter_turns <= 3; ++quarter_turns) {
      const Image rotated = rotate_image(image, quarter_turns, storage);
      CHECK(rotated.width == (quarter_turns == 2 ? image.width : image.height));
      CHECK(list_gray_values(rotated) == map_pixels(rotated, [&](int x, int y) {
              if (quarter_turns == 1) return image.get_gray_value(y, bottom - x);
              if (quarter_turns == 2) return image.get_gray_value(right - x, bottom - y);
              return image.get_gray_value(right - y, x);
            }));
    }
    const auto expected = list_gray_values(rotate_image(image, 1, storage));
    CHECK(list_gray_values(rotate_to_grayscale(image, storage)) == expected);
  });
}

TEST_CASE("image: convert_to_grayscale writes the mean of the color channels") {
  for_each_random_image([](const Image& image) {
    std::vector<uint8_t> gray(image.width * image.height);
    convert_to_grayscale(
        {image.data, image.width, image.height, image.step, image.step, image.stride, 1},
        gray.data());
    CHECK(std::vector<int>(gray.begin(), gray.end()) == list_gray_values(image));
  });
}

TEST_CASE("image: downscale_by_two averages 2x2 squares") {
  for_each_random_image([](const Image& image) {
    simd::Buffer<uint8_t> storage;
    const Image half = downscale_by_two(image, storage);
    REQUIRE(half.width == image.width / 2);
    REQUIRE(half.height == image.height / 2);
    const int step = image.step;
    // Two rounded averages in sequence exceed the exact mean by at most 1.
    const auto is_accurate = [&](int x, int y) {
      const uint8_t *upper = image.row(2 * y) + 2 * x * step, *lower = upper + image.stride;
      const int excess =
          4 * half.row(y)[x * step] - upper[0] - upper[step] - lower[0] - lower[step];
      return -2 <= excess && excess <= 4;
    };
    CHECK(map_pixels(half, is_accurate) == std::vector(half.width * half.height, 1));
  });
}

TEST_CASE("image: pyramid levels stay valid when more are added") {
  const std::vector<uint8_t> pixels(40 * 20, 77);
  Pyramid pyramid({pixels.data(), 40, 20, 1, 40});
  const Image first = pyramid[1];
  CHECK(pyramid[0].data == pixels.data());
  CHECK(list_gray_values(pyramid[3]) == std::vector(5 * 2, 77));
  CHECK(pyramid[1].data == first.data);
}

TEST_CASE("image: fill_margins surrounds a plane") {
  Plane plane;
  plane.resize(3, 2);
  plane.fill_margins(1, 2, 3);
  CHECK(plane.row(-1)[-Plane::kMargin] == 1);
  CHECK(plane.row(-1)[0] == 2);
  CHECK(plane.row(2)[2] == 2);
  CHECK(plane.row(1)[3] == 3);
  CHECK(plane.row(2)[63 + Plane::kMargin] == 3);
}

TEST_CASE("image: histogram quantiles") {
  Histogram histogram;
  for (const int gray_value : {10, 20, 30, 40}) histogram.add(gray_value);
  CHECK(histogram.compute_quantile(0) == 10);
  CHECK(histogram.compute_quantile(0.5f) == 30);
  CHECK(histogram.compute_quantile(1) == 40);
}

TEST_CASE("image: sample_positions stays inside the box") {
  const Box box{5, 7, 405, 71};
  int count = 0, outside_count = 0;
  sample_positions(box, 200, [&](int x, int y) {
    ++count;
    outside_count += x < box.left || x >= box.right || y < box.top || y >= box.bottom;
  });
  CHECK(outside_count == 0);
  CHECK(count == doctest::Approx(200).epsilon(0.1));
}

TEST_CASE("image: choose_background contrasts with the visible pixels") {
  const auto choose = [](std::vector<uint8_t> pixels) {
    const int width = static_cast<int>(pixels.size() / 4);
    return choose_background({pixels.data(), width, 1, 4, 4 * width});
  };
  for_each_isa([&] {
    CHECK(choose({0, 0, 0, 255, 0, 0, 0, 0}) == 255);
    CHECK(choose({255, 255, 255, 255, 0, 0, 0, 0}) == 0);
    CHECK(choose({255, 255, 255, 255, 0, 0, 0, 0, 0, 0, 0, 255}) == 128);
    CHECK(choose({9, 9, 9, 0, 200, 200, 200, 0}) == std::nullopt);
  });
}

TEST_CASE("image: composite_over_background rounds to nearest") {
  for_each_random_image([](const Image& image) {
    if (image.step != 4) return;
    std::vector<uint8_t> output(4 * image.width * image.height), expected(output.size());
    composite_over_background(image, 192, output.data());
    for (size_t i = 0; i < expected.size(); ++i) {
      const int alpha = image.data[i | 3];
      expected[i] = i % 4 == 3 ? 255 : (image.data[i] * alpha + 192 * (255 - alpha) + 127) / 255;
    }
    CHECK(output == expected);
  });
}

}  // namespace
}  // namespace ocrfast::image
