#include "nn/feature_map.h"

#include <algorithm>

namespace ocrfast::nn {

void FeatureMap::reset(int width, int height, int channels, int pad_x, int pad_y) {
  width_ = width, height_ = height, channels_ = channels, pad_x_ = pad_x, pad_y_ = pad_y;
  stride_ = static_cast<size_t>(height + 2 * pad_y) * channels;
  activations_.clear();
  activations_.resize((width + 2 * pad_x) * stride_);
  if (pad_y > 0) {
    std::fill_n(activations_.data(), activations_.size(), uint8_t{0});
  } else {
    std::fill_n(activations_.data(), pad_x * stride_, uint8_t{0});
    std::fill_n(at(width), pad_x * stride_, uint8_t{0});
  }
}

}  // namespace ocrfast::nn
