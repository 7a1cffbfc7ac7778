#include "nn/line_encoder.h"

#include <cstddef>
#include <stdexcept>
#include <string>

namespace ocrfast::nn {

LineEncoder::LineEncoder(std::span<const LayerData> layers) : network_(layers) {
  // Widths are linear in the frame count, so checking one frame and two frames covers all counts.
  int height = kLineHeight, one_frame_width = kFrameWidth, two_frame_width = 2 * kFrameWidth;
  int total_stride = 1;
  const auto make_error = [&](size_t layer_index, const std::string& expected) {
    return std::invalid_argument("layer " + std::to_string(layer_index) +
                                 ": the output for one frame has " + std::to_string(height) +
                                 " rows and " + std::to_string(one_frame_width) +
                                 " columns at a total stride of " + std::to_string(total_stride) +
                                 ", expected " + expected + std::to_string(kFrameWidth));
  };
  for (size_t i = 0; i < layers.size(); ++i) {
    const LayerShape& shape = layers[i].shape;
    height = shape.compute_output_height(height);
    one_frame_width = shape.compute_output_width(one_frame_width);
    two_frame_width = shape.compute_output_width(two_frame_width);
    total_stride *= shape.stride_x;
    if (height == 0 || height > kLineHeight || one_frame_width == 0 || total_stride > kFrameWidth) {
      throw make_error(i, "1 to " + std::to_string(kLineHeight) +
                              " rows and at least 1 column at a stride of at most ");
    }
  }
  if (height != 1 || one_frame_width != 1 || two_frame_width != 2 || total_stride != kFrameWidth) {
    throw make_error(layers.size() - 1, "one embedding per frame at a stride of ");
  }
}

}  // namespace ocrfast::nn
