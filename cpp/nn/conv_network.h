// A sequence of int8 convolutions, for a single-channel input of any size.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "nn/feature_map.h"
#include "simd/aligned.h"

namespace ocrfast::nn {

struct LayerShape {
  int output_channels;
  int kernel_y, kernel_x, stride_y, stride_x, pad_y, pad_x;
  int dilation;  ///< Horizontal only.

  /// Return the output size for an input size, or 0 if the kernel exceeds the padded input.
  int compute_output_width(int input_width) const;
  int compute_output_height(int input_height) const;
};

/// One quantized convolution. See simd::GemmArgs and simd::ActivationArgs for its formula.
struct LayerData {
  LayerShape shape;
  std::span<const int8_t> weights;  ///< [output channel][x][y][input channel]
  std::span<const int32_t> bias;
  std::span<const float> scale;
  std::span<const float> shortcut_scale;  ///< Empty unless the layer is residual.
};

/// Immutable after construction, so any number of threads may share one.
class ConvNetwork {
 public:
  /// Copies the layers. Throws std::invalid_argument if a shape is unsupported, an array has the
  /// wrong size, a bias or scale is out of range, or a residual layer changes the shape or has
  /// another `pad_y` than the next layer (0 after the last).
  explicit ConvNetwork(std::span<const LayerData> layers);

  int output_channels() const { return layers_.back().shape.output_channels; }

  /// Runs the network on `columns`, which holds consecutive columns of `height` values from 0 to
  /// 127. `maps.back()` is the output; reusing `maps` avoids allocations. The result is exact and
  /// identical on every ISA. Throws std::invalid_argument if `columns` has an incomplete column.
  void forward(std::span<const uint8_t> columns, int height, FeatureMaps& maps) const;

 private:
  struct Layer {
    LayerShape shape;
    int input_channels;
    size_t weight_offset;
    bool fits_int16_sums;
    std::vector<int32_t> bias;
    std::vector<float> scale, shortcut_scale;
  };
  std::vector<Layer> layers_;
  simd::Buffer<int8_t> weights_;  ///< The packed weights of all layers, in layer order.
};

}  // namespace ocrfast::nn
