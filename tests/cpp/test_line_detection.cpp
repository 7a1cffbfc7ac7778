#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <stdexcept>
#include <vector>

#include "detect/line_linking.h"
#include "image/rectification.h"
#include "nn/detection_network.h"
#include "random_layers.h"
#include "simd/kernels/detector_input.h"
#include "support.h"

namespace ocrfast {
namespace {

/// Activations as [y][x][channel].
struct ReferenceMap {
  int size, channels;
  std::vector<float> values = std::vector<float>(size * size * channels);

  float& at(int x, int y, int channel) { return values[(y * size + x) * channels + channel]; }
};

/// Runs one layer on a square map. A layer with a 1 x 1 kernel is followed by a pixel shuffle.
ReferenceMap run_reference_layer(const nn::LayerData& layer, ReferenceMap& input,
                                 ReferenceMap* shortcut, const nn::TileMask& tiles,
                                 bool is_linear) {
  const nn::LayerShape& shape = layer.shape;
  const int size = input.size / shape.stride_x, factor = shape.kernel_x == 1 ? 2 : 1;
  ReferenceMap output{size * factor, shape.output_channels / (factor * factor)};
  for (int i = 0; i < size * size * shape.output_channels; ++i) {
    const int index = i % shape.output_channels, position = i / shape.output_channels;
    const int x = position % size, y = position / size;
    if (!tiles.is_active(x * tiles.row_count() / size, y * tiles.row_count() / size)) continue;
    int sum = layer.bias[index];
    const int depth = shape.kernel_x * shape.kernel_y * input.channels;
    for (int k = 0; k < depth; ++k) {
      const int tap = k / input.channels;
      const int input_x = x * shape.stride_x - shape.pad_x + tap % shape.kernel_x * shape.dilation;
      const int input_y = y * shape.stride_y - shape.pad_y + tap / shape.kernel_x * shape.dilation;
      if (std::min(input_x, input_y) < 0 || std::max(input_x, input_y) >= input.size) continue;
      sum += layer.weights[index * depth + k] *
             static_cast<int>(input.at(input_x, input_y, k % input.channels));
    }
    const int part = index / output.channels, channel = index % output.channels;
    const int output_x = x * factor + part % 2, output_y = y * factor + part / 2;
    float value = static_cast<float>(sum) * layer.scale[index];
    if (!is_linear) {
      value = std::max(value, 0.0f);
      if (shortcut) {
        const volatile float product =
            shortcut->at(output_x, output_y, channel) * layer.shortcut_scale[index];
        value += product;
      }
      value = std::nearbyint(std::min(value, 127.0f));
    }
    output.at(output_x, output_y, channel) = value;
  }
  return output;
}

testing::RandomLayers make_detector_layers() {
  testing::RandomLayers layers;
  int channels = nn::kDetectorInputChannels;
  const auto shapes = nn::DetectionNetwork::get_layer_shapes();
  for (const nn::LayerShape& shape : shapes) {
    layers.add_layer(shape, shape.stride_x == 1 && &shape != &shapes.back(), channels);
    channels = shape.output_channels / (shape.kernel_x == 1 ? 4 : 1);
  }
  return layers;
}

TEST_CASE("line detection: the network equals a scalar reference on sparse tiles") {
  constexpr int kTileCount = 5, kSize = kTileCount * nn::kTileSize;
  nn::TileMask tiles(kSize, kSize, true);
  for (int index : {0, 3, 4, 7, 12, 13, 20})
    tiles.set_tile(index % kTileCount, index / kTileCount, false);
  const auto pixels = make_random_values<uint8_t>(kSize * kSize * 2, 0, 127);
  const testing::RandomLayers layers = make_detector_layers();
  const std::vector<nn::LayerData> views = layers.views();
  std::vector<ReferenceMap> maps{{kSize, 2}};
  for (int i = 0; i < kSize * kSize * 2; ++i) {
    const bool is_active =
        tiles.is_active(i / 2 % kSize / nn::kTileSize, i / 2 / kSize / nn::kTileSize);
    maps[0].values[i] = is_active ? pixels[i] : 0;
  }
  for (size_t i = 0; i < views.size(); ++i) {
    ReferenceMap* shortcut = views[i].shortcut_scale.empty() ? nullptr : &maps[i == 6 ? 3 : i];
    maps.push_back(run_reference_layer(views[i], maps[i], shortcut, tiles, i + 1 == views.size()));
  }

  const nn::DetectionNetwork network(views);
  for_each_isa([&] {
    const auto read_input = [&](int y, int left, int right, uint8_t* channels) {
      std::copy_n(&pixels[(y * kSize + left) * 2], (right - left) * 2, channels);
    };
    const std::vector<nn::DetectionCell> cells = network.find_cells(tiles, read_input, -1e9f);
    CHECK(std::ssize(cells) == 16 * tiles.count_active_tiles());
    CHECK(std::ranges::all_of(cells, [&](const nn::DetectionCell& cell) {
      return cell.logit == maps.back().at(cell.column, cell.row, 0) &&
             cell.direction.y == maps.back().at(cell.column, cell.row, 7);
    }));
  });
}

TEST_CASE("line detection: the network rejects arrays of the wrong size") {
  const testing::RandomLayers layers = make_detector_layers();
  std::vector<nn::LayerData> views = layers.views();
  CHECK_THROWS_AS(nn::DetectionNetwork(std::span(views).first(8)), std::invalid_argument);
  views[6].shortcut_scale = {};
  CHECK_THROWS_AS(nn::DetectionNetwork{views}, std::invalid_argument);
}

TEST_CASE("line detection: the input channels equal a scalar reference") {
  for (int step : {1, 3, 4}) {
    for (int count : {1, 31, 32, 33, 128, 129, 300}) {
      const auto row = make_random_values<uint8_t>((count + 1) * step, 0, 255, 1);
      const auto next_row = make_random_values<uint8_t>(count * step, 0, 255, 2);
      std::vector<uint8_t> expected, actual(2 * count);
      for (int x = 0, color_count = std::min(step, 3); x < count; ++x) {
        int sum = 0, gradient = 0;
        for (int i = x * step; i < x * step + color_count; ++i) {
          sum += row[i];
          gradient =
              std::max(gradient, std::abs(row[i] - row[i + step]) + std::abs(row[i] - next_row[i]));
        }
        expected.push_back(static_cast<uint8_t>(sum / color_count / 2));
        expected.push_back(static_cast<uint8_t>(std::min((gradient + 1) / 2, 127)));
      }
      for_each_isa([&] {
        simd::get_kernels<simd::DetectorInputKernels>().compute_channels(
            row.data(), next_row.data(), step, count, actual.data());
        CHECK(actual == expected);
      });
    }
  }
}

/// Appends one cell per column, on the center line `get_y(x)` of text that is 16 pixels high.
template <class GetY>
void add_line_cells(std::vector<nn::DetectionCell>& cells, int first_column, int end_column,
                    GetY get_y) {
  for (int column = first_column; column < end_column; ++column) {
    const float y = get_y(4.0f * column + 2);
    const int row = static_cast<int>(y / 4);
    cells.push_back({column, row, 3, 0, {0, (y - 4.0f * row - 2) / 16}, {1, 0}, {1, 0}});
  }
  std::ranges::sort(cells, {}, [](const auto& cell) { return std::pair(cell.row, cell.column); });
}

TEST_CASE("line detection: a word gap is bridged, but not a gutter or the gap to the next line") {
  std::vector<nn::DetectionCell> cells;
  for (int first_column : {0, 22, 60})
    add_line_cells(cells, first_column, first_column + 20, [](float) { return 8.5f; });
  add_line_cells(cells, 0, 20, [](float) { return 15.5f; });
  const auto lines = detect::link_cells(cells, 2);
  REQUIRE(lines.size() == 3);
  CHECK(lines[0].path.length == doctest::Approx(2 * 4 * 42));
  CHECK(lines[0].path.height == doctest::Approx(32));
  CHECK(lines[2].path.center.y == doctest::Approx(31));
}

TEST_CASE("line detection: a path follows a curved line in both directions") {
  const auto get_y = [](float x) { return 50 + 0.1f * x + 3e-4f * (x - 200) * (x - 200); };
  std::vector<nn::DetectionCell> cells;
  add_line_cells(cells, 0, 100, get_y);
  const auto lines = detect::link_cells(cells, 1);
  REQUIRE(lines.size() == 1);
  for (float along : {-190.0f, 0.0f, 120.0f}) {
    const Point point = lines[0].path.map_to_image(along, 0);
    CHECK(std::abs(point.y - get_y(point.x)) < 0.3f);
    CHECK(reverse_path(lines[0].path).map_to_image(-along, 0).y == doctest::Approx(point.y));
  }
}

TEST_CASE("line detection: each pixel of a strip comes from the point that its path maps it to") {
  constexpr int kSize = 100;
  std::vector<uint8_t> pixels;
  for (int i = 0; i < kSize * kSize; ++i)
    pixels.push_back(static_cast<uint8_t>(i % kSize + i / kSize));
  const image::Image ramp{pixels.data(), kSize, kSize, 1, kSize};
  for (Point direction : {Point{1, 0}, Point{0, -1}, Point{0.6f, 0.8f}, Point{-0.8f, 0.6f}}) {
    for (float height : {10.0f, 20.0f}) {
      image::LineImage line;
      image::rectify_line(ramp, {{50.3f, 49.6f}, direction, 40, height}, line);
      const Box& box = line.region.box;
      for (const auto& [x, y] :
           {std::pair(0, 0), std::pair(box.width() - 1, 3), std::pair(9, box.height() - 1)}) {
        const Point corner =
            line.path->map_box({box.left + x, box.top + y, box.left + x + 1, box.top + y + 1})[0];
        const Point opposite =
            line.path->map_box({box.left + x, box.top + y, box.left + x + 1, box.top + y + 1})[2];
        CHECK(std::abs(line.pixels.row(y)[x] -
                       ((corner.x + corner.y + opposite.x + opposite.y) / 2 - 1)) < 0.8f);
      }
    }
  }
}

TEST_CASE("line detection: a strip outside the image repeats the border") {
  const std::vector<uint8_t> pixels(5 * 4 * 3, 77);
  image::LineImage line;
  image::rectify_line({pixels.data(), 5, 4, 3, 15}, {{-30, 2}, {0.6f, -0.8f}, 300, 12}, line);
  CHECK(line.pixels.row(0)[0] == 77);
  CHECK(line.pixels.row(line.pixels.height() - 1)[line.pixels.width() - 1] == 77);
}

}  // namespace
}  // namespace ocrfast
