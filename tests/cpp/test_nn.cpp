#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "nn/conv_network.h"
#include "nn/line_encoder.h"
#include "nn/prototypes.h"
#include "random_layers.h"
#include "support.h"

namespace ocrfast::nn {
namespace {

using testing::RandomLayers;

/// The layout of `values` is [x][y][channel].
struct Tensor {
  int width, height, channels;
  std::vector<uint8_t> values;

  int get_padded(int x, int y, int channel) const {
    if (x < 0 || x >= width || y < 0 || y >= height) return 0;
    return values[(static_cast<size_t>(x) * height + y) * channels + channel];
  }
};

Tensor convolve_reference(const LayerData& layer, const Tensor& input) {
  const LayerShape& shape = layer.shape;
  const int kernel_width = (shape.kernel_x - 1) * shape.dilation + 1;
  Tensor output{(input.width + 2 * shape.pad_x - kernel_width) / shape.stride_x + 1,
                (input.height + 2 * shape.pad_y - shape.kernel_y) / shape.stride_y + 1,
                shape.output_channels,
                {}};
  for (int x = 0; x < output.width; ++x) {
    for (int y = 0; y < output.height; ++y) {
      const int8_t* weight = layer.weights.data();
      for (int channel = 0; channel < output.channels; ++channel) {
        int32_t sum = layer.bias[channel];
        for (int i = 0; i < shape.kernel_x; ++i) {
          for (int j = 0; j < shape.kernel_y; ++j) {
            for (int k = 0; k < input.channels; ++k) {
              sum += *weight++ *
                     input.get_padded(x * shape.stride_x - shape.pad_x + i * shape.dilation,
                                      y * shape.stride_y - shape.pad_y + j, k);
            }
          }
        }
        float value = std::max(static_cast<float>(sum) * layer.scale[channel], 0.0f);
        if (!layer.shortcut_scale.empty()) {
          value +=
              static_cast<float>(input.get_padded(x, y, channel)) * layer.shortcut_scale[channel];
        }
        output.values.push_back(static_cast<uint8_t>(std::nearbyint(std::min(value, 127.0f))));
      }
    }
  }
  return output;
}

std::vector<uint8_t> remove_padding(const FeatureMap& map) {
  std::vector<uint8_t> values;
  for (int x = 0; x < map.width(); ++x) {
    values.insert(values.end(), map.at(x), map.at(x, map.height()));
  }
  return values;
}

TEST_CASE("ConvNetwork matches a reference convolution for any input size") {
  RandomLayers layers;
  layers.add_layer({16, 4, 4, 2, 2, 1, 1, 1});
  layers.add_layer({16, 3, 3, 1, 1, 1, 2, 2}, /*is_residual=*/true);
  layers.add_layer({48, 3, 2, 2, 1, 1, 0, 1});
  const ConvNetwork network(layers.views());
  FeatureMaps maps;
  for (const int height : {4, 13, 40}) {
    for (const int width : {4, 9, 110}) {
      CAPTURE(height);
      CAPTURE(width);
      const auto input = make_random_values<uint8_t>(width * height, 0, 127);
      Tensor expected{width, height, 1, input};
      for (const LayerData& layer : layers.views()) expected = convolve_reference(layer, expected);
      for_each_isa([&] {
        network.forward(input, height, maps);
        CHECK(maps.back().width() == expected.width);
        CHECK(remove_padding(maps.back()) == expected.values);
      });
    }
  }
}

TEST_CASE("ConvNetwork rejects invalid layers and inputs") {
  CHECK_THROWS_WITH(ConvNetwork(RandomLayers().views()), "layers has 0 elements, expected 1 to 64");
  RandomLayers layers;
  layers.add_layer({16, 4, 4, 2, 2, 1, 1, 1});
  FeatureMaps maps;
  CHECK_THROWS_AS(ConvNetwork(layers.views()).forward(std::vector<uint8_t>(9), 4, maps),
                  std::invalid_argument);
  layers.add_layer({16, 3, 3, 1, 1, 1, 1, 1}, /*is_residual=*/true);
  CHECK_THROWS_WITH(ConvNetwork(layers.views()),
                    "layer 1: a residual layer has pad_y 1, expected that of the next layer, 0");
}

TEST_CASE("LineEncoder produces one embedding per frame") {
  RandomLayers layers = testing::make_encoder_layers();
  FeatureMaps maps;
  LineEncoder(layers.views()).encode(std::vector<uint8_t>(7 * kFrameWidth * kLineHeight), maps);
  CHECK(maps.back().width() == 7);
  CHECK(maps.back().height() == 1);

  layers.add_layer({16, 1, 1, 1, 1, 0, 1, 1});
  CHECK_THROWS_AS(LineEncoder(layers.views()), std::invalid_argument);
}

TEST_CASE("Prototypes scores are scaled cosines for any class count") {
  constexpr int kSize = 32, kFrameCount = 5;
  FeatureMap embeddings;
  embeddings.reset(kFrameCount, 1, kSize, 0, 0);
  std::ranges::copy(make_random_values<uint8_t>(kFrameCount * kSize, 0, 127), embeddings.at(0));
  for (const int class_count : {1, 17, 12001}) {
    const auto vectors = make_random_values<int8_t>(class_count * kSize, -128, 127, 2);
    const Prototypes prototypes(vectors, kSize, 20);
    for_each_isa([&] {
      Logits logits;
      prototypes.score_frames(embeddings, logits, 1, 3);
      REQUIRE(logits.frame_count == 3);
      REQUIRE(logits.class_count == class_count);
      double max_error = 0;
      for (int frame = 0; frame < 3; ++frame) {
        for (int label = 0; label < class_count; ++label) {
          double product = 0, embedding_norm = 0, vector_norm = 0;
          for (int i = 0; i < kSize; ++i) {
            const int a = embeddings.at(1 + frame)[i] - kEmbeddingZero,
                      b = vectors[label * kSize + i];
            product += a * b, embedding_norm += a * a, vector_norm += b * b;
          }
          const double expected = 20 * product / std::sqrt(embedding_norm * vector_norm);
          max_error = std::max(max_error, std::abs(logits.row(frame)[label] - expected));
        }
        CHECK(logits.row(frame)[logits.stride - 1] < -1e5f);
      }
      CHECK(max_error < 2e-5);  // A few float roundings of a value up to 20.
    });
  }
}

TEST_CASE("LogitRange must be finite and ascending") {
  CHECK_NOTHROW(LogitRange{}.validate());
  CHECK_THROWS_AS((LogitRange{3, 3}.validate()), std::invalid_argument);
  CHECK_THROWS_AS((LogitRange{3, INFINITY}.validate()), std::invalid_argument);
}

}  // namespace
}  // namespace ocrfast::nn
