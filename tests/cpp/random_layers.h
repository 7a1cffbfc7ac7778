// Networks with random weights, for tests that need no trained model.
#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "nn/conv_network.h"
#include "support.h"

namespace ocrfast::testing {

class RandomLayers {
 public:
  void add_layer(const nn::LayerShape& shape, bool is_residual = false) {
    add_layer(shape, is_residual, layers_.empty() ? 1 : layers_.back().shape.output_channels);
  }

  void add_layer(const nn::LayerShape& shape, bool is_residual, int input_channels) {
    const int depth = shape.kernel_x * shape.kernel_y * input_channels;
    const int outputs = shape.output_channels;
    const auto seed = static_cast<uint32_t>(layers_.size());
    const double scale = 1 / (74 * std::sqrt(depth));  // Keeps the activations in range.
    layers_.push_back({shape, make_random_values<int8_t>(outputs * depth, -128, 127, seed),
                       make_random_values<int32_t>(outputs, -3000, 3000, seed),
                       make_random_values<float>(outputs, scale / 2, 2 * scale, seed),
                       make_random_values<float>(is_residual ? outputs : 0, 0.3, 1, seed)});
  }

  std::vector<nn::LayerData> views() const {
    std::vector<nn::LayerData> result;
    for (const Layer& layer : layers_) {
      result.push_back({layer.shape, layer.weights, layer.bias, layer.scale, layer.shortcut_scale});
    }
    return result;
  }

 private:
  struct Layer {
    nn::LayerShape shape;
    std::vector<int8_t> weights;
    std::vector<int32_t> bias;
    std::vector<float> scale, shortcut_scale;
  };
  std::vector<Layer> layers_;
};

/// Returns a valid line encoder with an embedding size of 16.
inline RandomLayers make_encoder_layers() {
  RandomLayers layers;
  layers.add_layer({16, 4, 4, 4, 4, 0, 0, 1});
  layers.add_layer({16, 8, 1, 1, 1, 0, 0, 1});
  return layers;
}

}  // namespace ocrfast::testing
