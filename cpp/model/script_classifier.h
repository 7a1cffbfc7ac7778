// Tells which frames of a line hold characters that an encoder has no class for.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "nn/conv_network.h"
#include "nn/feature_map.h"
#include "nn/line_encoder.h"
#include "simd/packed_weights.h"

namespace ocrfast::model {

/// A few int8 convolutions over the encoder's hidden features. It is immutable.
class ScriptClassifier {
 public:
  enum FrameClass {
    kNative,         ///< The encoder's own characters, spaces and non-text.
    kForeignLetter,  ///< Another Latin, Cyrillic or Greek letter.
    kCjk,
    kRotatedCjk,  ///< A character of a column, rotated counterclockwise.
    kUnknown,     ///< A character that the second stage lacks too.
    kClassCount
  };
  using Probabilities = std::array<float, kClassCount>;

  /// The input is the concatenation of the encoder's feature maps `map_indices`. Each layer has one
  /// row and preserves the width; the first has one column. Throws std::invalid_argument otherwise,
  /// or if an array has the wrong size or a value out of range.
  ScriptClassifier(const nn::LineEncoder& encoder, std::vector<int> map_indices,
                   std::span<const nn::LayerData> layers);

  /// Sets one element of `frames` per frame.
  void classify_frames(const nn::FeatureMaps& features, std::vector<Probabilities>& frames) const;

 private:
  struct Layer {
    int kernel_width;
    simd::PackedWeights weights;
    std::vector<int32_t> bias;
    std::vector<float> scale;
  };

  std::vector<int> map_indices_;
  std::vector<Layer> layers_;
};

}  // namespace ocrfast::model
