// Cosine classifier: compares each frame's embedding with one prototype vector per class.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "nn/feature_map.h"
#include "nn/logits.h"
#include "simd/packed_weights.h"

namespace ocrfast::nn {

/// The quantization zero point of an embedding: an activation `a` represents `a - kEmbeddingZero`.
constexpr int kEmbeddingZero = 64;

class Prototypes {
 public:
  Prototypes() = default;

  /// `vectors` holds `vector_size` values per class. A logit is `logit_scale` times a cosine.
  /// Throws std::invalid_argument if the size of `vectors` is not a multiple of `vector_size`.
  Prototypes(std::span<const int8_t> vectors, int vector_size, float logit_scale);

  int class_count() const { return class_count_; }

  /// Replaces the vector of a class, or appends a class if `label` equals `class_count()`.
  void set_vector(int label, std::span<const int8_t> vector, float logit_scale);

  /// Scores up to `max_frame_count` frames, starting at `first_frame`, against the first
  /// `max_class_count` classes, which is a multiple of the GEMM panel width or exceeds the class
  /// count. Requires at least one class.
  void score_frames(const FeatureMap& embeddings, Logits& logits, int first_frame = 0,
                    int max_frame_count = std::numeric_limits<int>::max(),
                    int max_class_count = std::numeric_limits<int>::max()) const;

 private:
  simd::PackedWeights weights_;
  int class_count_ = 0;
  std::vector<int32_t> bias_;
  std::vector<float> scale_;
};

}  // namespace ocrfast::nn
