#include "model/script_classifier.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "model/checks.h"
#include "model/key_projection.h"
#include "simd/isa.h"
#include "simd/kernels/gemm.h"

namespace ocrfast::model {
namespace {

/// An output is a class's log odds against kNative, with this zero point and scale.
constexpr int kOutputZero = 64;
constexpr float kOutputUnitsPerNat = 4;
/// The odds of lower outputs are taken to be 0.
constexpr int kMinOutput = kOutputZero - 20;

}  // namespace

ScriptClassifier::ScriptClassifier(const nn::LineEncoder& encoder, std::vector<int> map_indices,
                                   std::span<const nn::LayerData> layers)
    : map_indices_(std::move(map_indices)) {
  // These bounds keep every sum within int32.
  check_range("the size of script_classifier.maps", static_cast<double>(map_indices_.size()), 1, 8);
  check_range("the size of script_classifier.layers", static_cast<double>(layers.size()), 1, 8);
  nn::FeatureMaps features;
  encoder.encode(simd::Buffer<uint8_t>(nn::kFrameWidth * nn::kLineHeight, 0), features);
  size_t channel_count = concatenate_features(features, map_indices_).size();
  for (const nn::LayerData& layer : layers) {
    const int width = layer.shape.kernel_x, output_count = layer.shape.output_channels;
    check_range("script_classifier's kernel width", width, 1, layers_.empty() ? 1 : 7);
    check_range("script_classifier's outputs", output_count, simd::kPanelWidth, 1024);
    check_size("script_classifier's outputs", output_count,
               simd::round_up(output_count, simd::kPanelWidth));
    check_size("script.weights", layer.weights.size(), output_count * width * channel_count);
    check_size("script.bias", layer.bias.size(), output_count);
    check_size("script.scale", layer.scale.size(), output_count);
    check_all_in_range("script.bias", layer.bias, -(1 << 30), 1 << 30);
    check_all_in_range("script.scale", layer.scale, 0, 1e6);
    layers_.push_back({width,
                       simd::PackedWeights(layer.weights, width * channel_count),
                       {layer.bias.begin(), layer.bias.end()},
                       {layer.scale.begin(), layer.scale.end()}});
    channel_count = output_count;
  }
}

void ScriptClassifier::classify_frames(const nn::FeatureMaps& features,
                                       std::vector<Probabilities>& frames) const {
  const int frame_count = features.back().width();
  const simd::Buffer<uint8_t> rows = concatenate_features(features, map_indices_);
  const uint8_t* input = rows.data();
  size_t channel_count = rows.size() / frame_count;
  nn::FeatureMap outputs[2];
  for (size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = layers_[i];
    const int padding = i + 1 < layers_.size() ? layers_[i + 1].kernel_width / 2 : 0;
    nn::FeatureMap& output = outputs[i % 2];
    output.reset(frame_count, 1, static_cast<int>(layer.bias.size()), padding, 0);
    const simd::GemmArgs args{.input = input,
                              .rows = static_cast<size_t>(frame_count),
                              .row_stride = channel_count,
                              .taps = 1,
                              .tap_bytes = layer.kernel_width * static_cast<int>(channel_count),
                              .tap_stride = 0,
                              .weights = layer.weights.data(),
                              .bias = layer.bias.data(),
                              .outputs = output.channels()};
    simd::get_kernels<simd::GemmKernels>().compute_activations(
        args, {layer.scale.data(), nullptr, nullptr, output.at(0), output.stride()});
    input = output.at(-padding), channel_count = output.stride();
  }

  frames.assign(frame_count, {1});
  for (Probabilities& probabilities : frames) {
    float sum = 1;
    for (int k = kNative + 1; k < kClassCount; ++k) {
      if (input[k] < kMinOutput) continue;
      probabilities[k] = std::exp(static_cast<float>(input[k] - kOutputZero) / kOutputUnitsPerNat);
      sum += probabilities[k];
    }
    for (float& probability : probabilities) probability /= sum;
    input += channel_count;
  }
}

}  // namespace ocrfast::model
