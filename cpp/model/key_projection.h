// The projection into the space in which frames are compared with taught exemplars.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "nn/feature_map.h"
#include "nn/line_encoder.h"
#include "simd/aligned.h"
#include "simd/packed_weights.h"

namespace ocrfast::model {

constexpr size_t kMaxKeySize = 1024;

/// Projects a frame's hidden features to its key, a uint8 vector with zero point kEmbeddingZero.
///
/// The projection whitens the features of many fonts. That suppresses what all typefaces share, so
/// two keys have a high cosine only for the same glyph shape in similar typefaces.
class KeyProjection {
 public:
  KeyProjection() = default;

  /// The input is the concatenation of the feature maps `map_indices`; the arrays are those of a
  /// quantized layer. Throws std::invalid_argument unless they match each other and `encoder`.
  KeyProjection(const nn::LineEncoder& encoder, std::vector<int> map_indices,
                std::span<const int8_t> weights, std::span<const int32_t> bias,
                std::span<const float> scale);

  /// 0 if default-constructed.
  int key_size() const { return static_cast<int>(bias_.size()); }

  void project_features(const nn::FeatureMaps& features, nn::FeatureMap& keys) const;

 private:
  std::vector<int> map_indices_;
  simd::PackedWeights weights_;
  std::vector<int32_t> bias_;
  std::vector<float> scale_;
};

/// Returns one row per frame, with the features of the maps `map_indices`. Throws
/// std::invalid_argument unless each of those maps has one row, and one position per frame.
simd::Buffer<uint8_t> concatenate_features(const nn::FeatureMaps& features,
                                           std::span<const int> map_indices);

/// Returns the key of `frame` without its zero point, as nn::Prototypes stores vectors.
std::vector<int8_t> get_signed_key(const nn::FeatureMap& keys, int frame);

}  // namespace ocrfast::model
