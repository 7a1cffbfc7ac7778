// Checks of the layers that a model file supplies.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

#include "nn/conv_network.h"

namespace ocrfast::nn {

/// Throws std::invalid_argument with the layer's index, the field's name and its value.
class LayerValidator {
 public:
  explicit LayerValidator(size_t layer_index) : layer_index_(layer_index) {}

  [[noreturn]] void fail(const std::string& message) const {
    throw std::invalid_argument("layer " + std::to_string(layer_index_) + ": " + message);
  }

  void check_range(const char* name, int value, int min, int max) const {
    if (min <= value && value <= max) return;
    fail(name + (" is " + std::to_string(value)) + ", expected " + std::to_string(min) + " to " +
         std::to_string(max));
  }

  void check_multiple(const char* name, int value, int divisor) const {
    if (value % divisor == 0) return;
    fail(name + (" is " + std::to_string(value)) + ", expected a multiple of " +
         std::to_string(divisor));
  }

  void check_size(const char* name, size_t size, size_t expected_size) const {
    if (size == expected_size) return;
    fail(name + (" has " + std::to_string(size)) + " elements, expected " +
         std::to_string(expected_size));
  }

  void check_scales(const char* name, std::span<const float> scales) const {
    for (float scale : scales) {
      if (scale >= 0 && scale <= 1e6f) continue;
      fail(name + (" contains " + std::to_string(scale)) + ", expected 0 to 1e6");
    }
  }

  /// Checks the weights, bias and scale of a layer with `depth` weights per output.
  void check_arrays(const LayerData& layer, size_t output_count, size_t depth) const {
    check_size("weights", layer.weights.size(), output_count * depth);
    check_size("bias", layer.bias.size(), output_count);
    check_size("scale", layer.scale.size(), output_count);
    for (int32_t bias : layer.bias) check_range("a bias", bias, -(1 << 30), 1 << 30);
    check_scales("scale", layer.scale);
  }

 private:
  size_t layer_index_;
};

}  // namespace ocrfast::nn
