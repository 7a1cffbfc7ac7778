#include "nn/prototypes.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>

#include "core/cancellation.h"
#include "simd/isa.h"
#include "simd/kernels/gemm.h"

namespace ocrfast::nn {

Prototypes::Prototypes(std::span<const int8_t> vectors, int vector_size, float logit_scale) {
  if (vector_size <= 0 || vectors.size() % vector_size != 0) {
    throw std::invalid_argument("prototypes has " + std::to_string(vectors.size()) +
                                " elements, expected a multiple of the vector size " +
                                std::to_string(vector_size));
  }
  for (size_t offset = 0; offset < vectors.size(); offset += vector_size) {
    set_vector(class_count_, vectors.subspan(offset, vector_size), logit_scale);
  }
}

void Prototypes::set_vector(int label, std::span<const int8_t> vector, float logit_scale) {
  weights_.set_row(label, vector);
  class_count_ = std::max(class_count_, label + 1);
  // The padding classes have zero weights, so this bias and scale give them very low logits.
  bias_.resize(weights_.padded_outputs(), -1);
  scale_.resize(weights_.padded_outputs(), 1e9f);
  int32_t sum = 0, squared_norm = 0;
  for (int8_t value : vector) sum += value, squared_norm += value * value;
  bias_[label] = -kEmbeddingZero * sum;
  scale_[label] = logit_scale / std::sqrt(static_cast<float>(std::max(squared_norm, 1)));
}

void Prototypes::score_frames(const FeatureMap& embeddings, Logits& logits, int first_frame,
                              int max_frame_count, int max_class_count) const {
  const int frame_count = std::min(max_frame_count, embeddings.width() - first_frame);
  const int embedding_size = embeddings.channels();
  simd::Buffer<float> inverse_norms(frame_count);
  for (int frame = 0; frame < frame_count; ++frame) {
    throw_if_cancelled(frame, 256);
    const uint8_t* embedding = embeddings.at(first_frame + frame);
    int32_t squared_norm = 0;
    for (int i = 0; i < embedding_size; ++i) {
      const auto value = static_cast<int16_t>(embedding[i] - kEmbeddingZero);
      squared_norm += value * value;
    }
    inverse_norms[frame] = 1 / std::sqrt(static_cast<float>(std::max(squared_norm, 1)));
  }
  logits.frame_count = frame_count;
  logits.class_count = std::min(class_count_, max_class_count);
  logits.stride = std::min(weights_.padded_outputs(), max_class_count);
  logits.values.clear();
  logits.values.resize(static_cast<size_t>(frame_count) * logits.stride);
  const simd::GemmArgs args{.input = embeddings.at(first_frame),
                            .rows = static_cast<size_t>(frame_count),
                            .row_stride = embeddings.stride(),
                            .taps = 1,
                            .tap_bytes = embedding_size,
                            .tap_stride = 0,
                            .weights = weights_.data(),
                            .bias = bias_.data(),
                            .outputs = logits.stride};
  simd::get_kernels<simd::GemmKernels>().compute_scores(args, scale_.data(), inverse_norms.data(),
                                                        logits.values.data(), logits.stride);
}

}  // namespace ocrfast::nn
