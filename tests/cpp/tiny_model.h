// A small model with random weights.
#pragma once

#include <cstdint>
#include <vector>

#include "model/model.h"
#include "support.h"

namespace ocrfast::testing {

constexpr int kTinyChannelCount = 32;

/// Each frame's hidden features depend only on its own columns. The alphabet is " ab".
inline model::Model make_tiny_model(const model::ModelParams& params = {}) {
  constexpr int kChannels = kTinyChannelCount;
  const auto patch_weights = make_random_values<int8_t>(kChannels * 4 * 4, -20, 20, 5);
  const auto hidden_weights = make_random_values<int8_t>(kChannels * 8 * kChannels, -20, 20, 1);
  const auto output_weights = make_random_values<int8_t>(kChannels * kChannels, -20, 20, 2);
  const std::vector<int32_t> zero_bias(kChannels, 0), output_bias(kChannels, 64 * 200);
  const std::vector<float> scale(kChannels, 1.0f / 200), patch_scale(kChannels, 1.0f / 50);
  const nn::LayerData layers[] = {
      {{kChannels, 4, 4, 4, 4, 0, 0, 1}, patch_weights, zero_bias, patch_scale, {}},
      {{kChannels, 8, 1, 1, 1, 0, 0, 1}, hidden_weights, zero_bias, scale, {}},
      {{kChannels, 1, 1, 1, 1, 0, 0, 1}, output_weights, output_bias, scale, {}}};
  return {layers, make_random_values<int8_t>(4 * kChannels, -60, 60, 3), U" ab", params};
}

/// Adds a random key projection of the last hidden layer, and an empty memory.
inline model::Model make_teachable_model(const model::ModelParams& params = {}) {
  constexpr int kChannels = kTinyChannelCount;
  model::Model result = make_tiny_model(params);
  result.set_memory({result.encoder,
                     {2},
                     make_random_values<int8_t>(kChannels * kChannels, -20, 20, 4),
                     std::vector<int32_t>(kChannels, 64 * 100),
                     std::vector<float>(kChannels, 1.0f / 100)},
                    {});
  return result;
}

inline simd::Buffer<uint8_t> make_random_columns(int frame_count, uint32_t seed) {
  const auto values =
      make_random_values<uint8_t>(frame_count * nn::kFrameWidth * nn::kLineHeight, 0, 127, seed);
  return {values.begin(), values.end()};
}

}  // namespace ocrfast::testing
