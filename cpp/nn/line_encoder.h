// The network that maps a normalized line to one embedding per CTC frame.
#pragma once

#include <cstdint>
#include <span>

#include "nn/conv_network.h"
#include "simd/kernels/pixels.h"

namespace ocrfast::nn {

/// Rows of the encoder's input.
constexpr int kLineHeight = simd::kLineHeight;

/// Input columns per frame.
constexpr int kFrameWidth = 4;

/// Immutable after construction, so any number of threads may share one.
class LineEncoder {
 public:
  /// Copies the layers. Throws std::invalid_argument if ConvNetwork rejects them, or if they do not
  /// produce exactly one embedding per frame.
  explicit LineEncoder(std::span<const LayerData> layers);

  int embedding_size() const { return network_.output_channels(); }

  /// Encodes `columns`: a multiple of kFrameWidth columns, each of kLineHeight values from 0 to
  /// 127. `maps.back()` has one column per frame.
  void encode(std::span<const uint8_t> columns, FeatureMaps& maps) const {
    network_.forward(columns, kLineHeight, maps);
  }

 private:
  ConvNetwork network_;
};

}  // namespace ocrfast::nn
