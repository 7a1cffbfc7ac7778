// The quantized activations of one network layer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "simd/aligned.h"

namespace ocrfast::nn {

/// A column-major tensor of uint8 activations with the layout [x][y][channel]. It is surrounded by
/// zeros, which are the padding of the layer that consumes it.
class FeatureMap {
 public:
  /// Resizes the map and zeroes its padding. The activations are left uninitialized.
  void reset(int width, int height, int channels, int pad_x, int pad_y);

  int width() const { return width_; }
  int height() const { return height_; }
  int channels() const { return channels_; }
  size_t stride() const { return stride_; }  ///< Bytes from one column to the next.

  /// Returns the first channel at (x, y). The coordinates may lie in the padding.
  uint8_t* at(int x, int y = 0) { return activations_.data() + get_offset(x, y); }
  const uint8_t* at(int x, int y = 0) const { return activations_.data() + get_offset(x, y); }

 private:
  size_t get_offset(int x, int y) const {
    return (x + pad_x_) * stride_ + static_cast<size_t>(y + pad_y_) * channels_;
  }

  simd::Buffer<uint8_t> activations_;
  int width_ = 0, height_ = 0, channels_ = 0, pad_x_ = 0, pad_y_ = 0;
  size_t stride_ = 0;
};

/// The input of a network, followed by the output of each layer.
using FeatureMaps = std::vector<FeatureMap>;

}  // namespace ocrfast::nn
