#include <algorithm>
#include <cstdlib>
#include <random>
#include <vector>

#include "simd/kernels/frame_difference.h"
#include "stream/change_detection.h"
#include "stream/crop_reading.h"
#include "support.h"

namespace ocrfast::stream {
namespace {

struct GrayFrame {
  GrayFrame(int width, int height) : bytes(static_cast<size_t>(width) * height, 200) {
    image = {bytes.data(), width, height, 1, width};
  }
  void fill_box(const Box& box, uint8_t value) {
    for (int y = box.top; y < box.bottom; ++y)
      std::fill_n(&bytes[y * image.stride + box.left], box.width(), value);
  }
  std::vector<uint8_t> bytes;
  image::Image image;
};

TEST_CASE("find_changed_tiles equals the scalar reference") {
  std::mt19937 random(1);
  for (int step : {1, 3, 4}) {
    for (int width : {1, 15, 16, 17, 255, 256, 257, 600}) {
      const int row_size = width * step, row_count = 1 + static_cast<int>(random() % 8);
      std::vector<uint8_t> reference(row_size * row_count);
      for (size_t i = 0; i < reference.size(); ++i)
        reference[i] = static_cast<uint8_t>(random() % (i % row_size / 70 % 2 ? 256 : 40));
      std::vector<uint8_t> frame = reference, expected((width + 15) / 16);
      for (size_t i = 0; i < expected.size(); ++i) frame[random() % frame.size()] += random() % 50;
      for (int tile = 0; tile < std::ssize(expected); ++tile) {
        int difference = 0, contrast = 0;
        for (int y = 0; y < row_count; ++y) {
          for (int x = 16 * step * tile; x < std::min(16 * step * (tile + 1), row_size); ++x) {
            const int i = y * row_size + x;
            difference = std::max(difference, std::abs(frame[i] - reference[i]));
            if (y > 0)
              contrast = std::max(contrast, std::abs(reference[i] - reference[i - row_size]));
          }
        }
        expected[tile] = difference > 5 && 6 * difference > contrast;
      }
      for_each_isa([&] {
        std::vector<uint8_t> flags(expected.size(), 9);
        const int count = simd::get_kernels<simd::FrameDifferenceKernels>().find_changed_tiles(
            reference.data(), row_size, frame.data(), row_size, row_count, width, step, {5, 6},
            flags.data());
        CHECK(flags == expected);
        CHECK(count == std::ranges::count(expected, 1));
      });
    }
  }
}

TEST_CASE("hash_rows is the same on every ISA, and depends on every byte of the rows only") {
  for (int row_size : {1, 255, 256, 257, 700}) {
    std::vector<uint8_t> bytes(2 * (row_size + 1), 255);
    const auto hash = [&] {
      return simd::get_kernels<simd::FrameDifferenceKernels>().hash_rows(bytes.data(), row_size + 1,
                                                                         2, row_size);
    };
    const uint64_t expected = hash();
    for_each_isa([&] {
      for (int i = 0; i < std::ssize(bytes); ++i) {
        bytes[i] ^= 128;
        REQUIRE((hash() == expected) == (i % (row_size + 1) == row_size));
        bytes[i] ^= 128;
      }
    });
  }
}

TEST_CASE("FrameDifference ignores noise and finds a stroke") {
  GrayFrame before(200, 100), after(200, 100);
  std::mt19937 random(2);
  for (uint8_t& value : after.bytes) value += random() % 21 - 10;
  CHECK_FALSE(FrameDifference(before.image, after.image, {}, {}).has_changes());
  after.fill_box({195, 97, 196, 100}, 120);
  const FrameDifference difference(before.image, after.image, {}, {});
  CHECK(difference.get_changed_tiles().list_boxes(9) == std::vector<Box>{{192, 96, 200, 100}});
  CHECK(difference.is_significant({190, 90, 210, 110}, {}));
  CHECK(difference.is_unchanged({180, 90, 195, 100}));
}

TEST_CASE("A scroll offset explains the tiles that moved") {
  GrayFrame before(64, 64), after(64, 64);
  before.fill_box({20, 40, 30, 44}, 0);
  after.fill_box({20, 19, 30, 23}, 0);
  after.fill_box({50, 58, 54, 62}, 0);
  const FrameDifference difference(before.image, after.image, {}, {});
  CHECK(difference.has_moved({18, 38, 32, 46}, 0, -21));
  CHECK_FALSE(difference.has_moved({18, 38, 32, 46}, 0, -20));
  const TileMask tiles = difference.find_unexplained_tiles(0, -21);
  CHECK_FALSE(tiles.overlaps({20, 19, 30, 23}));
  CHECK(tiles.overlaps({50, 58, 54, 62}));
}

TEST_CASE("ReferenceFrame keeps frozen pixels") {
  GrayFrame before(32, 16), after(32, 16);
  after.fill_box({0, 0, 16, 8}, 0);
  ReferenceFrame reference;
  reference.assign(before.image);
  const Box frozen{-2, -2, 4, 4};
  reference.update(FrameDifference(reference.get_image(), after.image, {}, {}), {&frozen, 1});
  CHECK(reference.get_image().get_gray_value(3, 3) == 200);
  CHECK(reference.get_image().get_gray_value(4, 3) == 0);
}

TEST_CASE("plan_crops includes the whole segment that a change touches") {
  RecognizedSegment segment{.region = {{95, 95, 505, 125}}, .top = 100, .baseline = 112};
  segment.words.emplace_back().box = {100, 100, 500, 116};
  const CropPlan plan = plan_crops({{512, 104, 528, 112}, {900, 400, 916, 408}}, {&segment, 1}, 12,
                                   {0, 0, 920, 410}, {});
  REQUIRE(plan.crops.size() == 2);
  CHECK(plan.crops[0] == Box{832, 384, 920, 410});
  CHECK(plan.crops[1] == Box{64, 80, 552, 130});
}

}  // namespace
}  // namespace ocrfast::stream
