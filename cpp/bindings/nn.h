// The Python class `LayerData`.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "bindings/arrays.h"
#include "nn/conv_network.h"

namespace ocrfast::bindings {

/// Keeps the NumPy arrays of one layer alive.
struct LayerArrays {
  nn::LayerShape shape;
  Array<int8_t> weights;
  Array<int32_t> bias;
  Array<float> scale;
  std::optional<Array<float>> shortcut_scale;

  nn::LayerData view() const {
    return {shape, as_span(weights), as_span(bias), as_span(scale),
            shortcut_scale ? as_span(*shortcut_scale) : std::span<const float>()};
  }
};

}  // namespace ocrfast::bindings
