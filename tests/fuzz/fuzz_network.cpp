// Layers from a model file are either rejected, or give the same output on every ISA.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <random>
#include <stdexcept>
#include <vector>

#include "differential.h"
#include "nn/conv_network.h"

using namespace ocrfast;

namespace {

/// Returns a value in min..max, or occasionally an extreme one.
int consume_dimension(FuzzedDataProvider& input, int min, int max) {
  constexpr int kExtremes[] = {
      0, -1, 255, 65536, std::numeric_limits<int>::max(), std::numeric_limits<int>::min()};
  return input.ConsumeIntegral<uint8_t>() < 250 ? input.ConsumeIntegralInRange(min, max)
                                                : input.PickValueInArray(kExtremes);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider input(data, size);
  std::minstd_rand rng(input.ConsumeIntegral<uint16_t>());
  std::deque<std::vector<int8_t>> weights;
  std::deque<std::vector<int32_t>> biases;
  std::deque<std::vector<float>> scales;
  std::vector<nn::LayerData> layers(input.ConsumeIntegralInRange(1, 3));
  int input_channels = 1;
  for (nn::LayerData& layer : layers) {
    const int channels = 16 * input.ConsumeIntegralInRange(1, 3);
    layer.shape = {channels,
                   consume_dimension(input, 1, 4),
                   consume_dimension(input, 1, 4),
                   consume_dimension(input, 1, 4),
                   consume_dimension(input, 1, 4),
                   consume_dimension(input, 0, 2),
                   consume_dimension(input, 0, 2),
                   consume_dimension(input, 1, 3)};
    const int tap_count = (layer.shape.kernel_y & 7) * (layer.shape.kernel_x & 7);
    const int weight_divisor = input.ConsumeIntegralInRange(1, 8);
    for (int8_t& weight : weights.emplace_back(channels * input_channels * tap_count)) {
      weight = static_cast<int8_t>(static_cast<int8_t>(rng()) / weight_divisor);
    }
    layer.weights = weights.back();
    layer.bias = biases.emplace_back(channels, consume_dimension(input, -100, 100));
    layer.scale = scales.emplace_back(channels, consume_dimension(input, 1, 100) / 4096.0f);
    if (input.ConsumeBool()) layer.shortcut_scale = scales.emplace_back(channels, 0.5f);
    input_channels = channels;
  }
  const int height = input.ConsumeIntegralInRange(1, 33);
  std::vector<uint8_t> columns(height * input.ConsumeIntegralInRange(0, 40));
  for (uint8_t& value : columns) value = rng() % 128;

  try {
    const nn::ConvNetwork network(layers);
    testing::require_identical_results([&] {
      nn::FeatureMaps maps;
      network.forward(columns, height, maps);
      const nn::FeatureMap& output = maps.back();
      std::vector<uint8_t> values;
      for (int x = 0; x < output.width() && output.height() > 0; ++x) {
        values.insert(values.end(), output.at(x),
                      output.at(x) + output.height() * output.channels());
      }
      return values;
    });
  } catch (const std::invalid_argument&) {
  }
  return 0;
}
