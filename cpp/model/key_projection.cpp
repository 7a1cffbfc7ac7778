#include "model/key_projection.h"

#include <cstring>
#include <iterator>
#include <stdexcept>
#include <string>
#include <utility>

#include "model/checks.h"
#include "nn/prototypes.h"
#include "simd/isa.h"
#include "simd/kernels/gemm.h"

namespace ocrfast::model {

// Error messages use the array names of the model file, in which "space" is the key projection.
KeyProjection::KeyProjection(const nn::LineEncoder& encoder, std::vector<int> map_indices,
                             std::span<const int8_t> weights, std::span<const int32_t> bias,
                             std::span<const float> scale)
    : map_indices_(std::move(map_indices)),
      bias_(bias.begin(), bias.end()),
      scale_(scale.begin(), scale.end()) {
  // The bounds on the map count and the bias keep every sum within int32.
  check_range("the size of taught.space_maps", static_cast<double>(map_indices_.size()), 1, 8);
  check_all_in_range("taught.space_bias", bias, -(1 << 30), 1 << 30);
  if (bias.empty() || bias.size() > kMaxKeySize || bias.size() % simd::kPanelWidth != 0) {
    throw std::invalid_argument("taught.space_bias has " + std::to_string(bias.size()) +
                                " elements, expected a multiple of 16 from 16 to 1024");
  }
  check_size("taught.space_scale", scale.size(), bias.size());
  check_all_in_range("taught.space_scale", scale, 0, 1e6);

  const simd::Buffer<uint8_t> blank_frame(nn::kFrameWidth * nn::kLineHeight, 0);
  nn::FeatureMaps features;
  encoder.encode(blank_frame, features);
  const size_t depth = concatenate_features(features, map_indices_).size();
  check_size("taught.space_weights", weights.size(), depth * bias.size());
  weights_ = simd::PackedWeights(weights, depth);
}

void KeyProjection::project_features(const nn::FeatureMaps& features, nn::FeatureMap& keys) const {
  const simd::Buffer<uint8_t> rows = concatenate_features(features, map_indices_);
  const size_t frame_count = features.back().width(), depth = rows.size() / frame_count;
  keys.reset(static_cast<int>(frame_count), 1, key_size(), 0, 0);
  const simd::GemmArgs args{.input = rows.data(),
                            .rows = frame_count,
                            .row_stride = depth,
                            .taps = 1,
                            .tap_bytes = static_cast<int>(depth),
                            .tap_stride = 0,
                            .weights = weights_.data(),
                            .bias = bias_.data(),
                            .outputs = key_size()};
  simd::get_kernels<simd::GemmKernels>().compute_activations(
      args, {scale_.data(), nullptr, nullptr, keys.at(0), keys.stride()});
}

simd::Buffer<uint8_t> concatenate_features(const nn::FeatureMaps& features,
                                           std::span<const int> map_indices) {
  const int frame_count = features.back().width();
  size_t depth = 0;
  for (int index : map_indices) {
    if (index <= 0 || index >= std::ssize(features) || features[index].width() != frame_count ||
        features[index].stride() != static_cast<size_t>(features[index].channels())) {
      throw std::invalid_argument("taught.space_maps has the index " + std::to_string(index) +
                                  ", expected a feature map with one vector per frame");
    }
    depth += features[index].stride();
  }
  simd::Buffer<uint8_t> rows(depth * frame_count);
  uint8_t* output = rows.data();
  for (int frame = 0; frame < frame_count; ++frame) {
    for (int index : map_indices) {
      std::memcpy(output, features[index].at(frame), features[index].stride());
      output += features[index].stride();
    }
  }
  return rows;
}

std::vector<int8_t> get_signed_key(const nn::FeatureMap& keys, int frame) {
  std::vector<int8_t> key(keys.channels());
  for (size_t i = 0; i < key.size(); ++i) {
    key[i] = static_cast<int8_t>(keys.at(frame)[i] - nn::kEmbeddingZero);
  }
  return key;
}

}  // namespace ocrfast::model
