// The int8 network that finds the center lines of text. It runs only on the tiles of a mask.
//
// python/ocrfast/training/detector/network.py defines the same layers. They reduce the image to
// strides of 4, 8 and 16 pixels, and two pixel shuffles return to a stride of 4.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "nn/conv_network.h"
#include "nn/tile_mask.h"
#include "simd/packed_weights.h"

namespace ocrfast::nn {

constexpr int kCellSize = 4;  ///< The stride of the output, in pixels.
constexpr int kDetectorInputChannels = 2;
constexpr float kBaseTextHeight = 16;  ///< The height in pixels whose `log_height` is 0.

/// The output for one cell.
struct DetectionCell {
  int column, row;
  float logit;       ///< Of the probability that the cell lies on the center line of text.
  float log_height;  ///< Of the capitals.
  Point offset;      ///< From the cell's center to the center line, in text heights.
  Point axis;        ///< The cosine and sine of twice the line's angle.
  Point direction;   ///< Those of the angle. It is short if the text may be upside down.
};

/// Immutable after construction, so any number of threads may share one.
class DetectionNetwork {
 public:
  /// Writes the interleaved input channels of the pixels from `left` to `right` in row `y`. The
  /// pixels lie in an active tile, but may exceed the image.
  using InputReader = std::function<void(int y, int left, int right, uint8_t* channels)>;

  /// Returns the shape of each layer; those of the `LayerData` are ignored. Weights are indexed by
  /// [output channel][y][x][input channel], and the dilation applies to both axes.
  static std::span<const LayerShape> get_layer_shapes();

  /// Copies the layers. Throws std::invalid_argument if a shape, size or value is unsupported.
  explicit DetectionNetwork(std::span<const LayerData> layers);

  /// Returns the cells of the active tiles whose logit exceeds `min_logit`, in row-major order.
  /// Every activation outside the active tiles is 0. The result is identical on every ISA.
  std::vector<DetectionCell> find_cells(const TileMask& tiles, const InputReader& read_input,
                                        float min_logit) const;

 private:
  struct Layer {
    simd::PackedWeights weights;
    bool fits_int16_sums;
    std::vector<int32_t> bias;
    std::vector<float> scale, shortcut_scale;
  };

  std::vector<Layer> layers_;
};

}  // namespace ocrfast::nn
