#include "nn/conv_network.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

#include "core/cancellation.h"
#include "nn/layer_validator.h"
#include "simd/isa.h"
#include "simd/kernels/gemm.h"
#include "simd/packed_weights.h"

namespace ocrfast::nn {
namespace {

constexpr size_t kMaxLayerCount = 64;

/// Columns per tile. All rows of a tile are computed together, while its input is in the cache.
constexpr int kTileWidth = 48, kSingleRowTileWidth = 768;

/// In columns. A narrower input takes well under a millisecond.
constexpr int kMaxUnpolledWidth = 512;

int compute_output_size(int input_size, int kernel, int stride, int pad, int dilation) {
  const int last_offset = input_size + 2 * pad - (kernel - 1) * dilation - 1;
  return last_offset < 0 ? 0 : last_offset / stride + 1;
}

void validate_layer(const LayerData& layer, size_t layer_index, int input_channels) {
  const LayerValidator validator(layer_index);
  const LayerShape& shape = layer.shape;
  // These bounds also keep every sum within 32 bits.
  validator.check_range("kernel_y", shape.kernel_y, 1, 8);
  validator.check_range("kernel_x", shape.kernel_x, 1, 8);
  validator.check_range("stride_y", shape.stride_y, 1, 4);
  validator.check_range("stride_x", shape.stride_x, 1, 4);
  validator.check_range("pad_y", shape.pad_y, 0, shape.kernel_y - 1);
  validator.check_range("pad_x", shape.pad_x, 0, 64);
  validator.check_range("dilation", shape.dilation, 1, 65);
  validator.check_range("output_channels", shape.output_channels, simd::kPanelWidth, 1024);
  validator.check_multiple("output_channels", shape.output_channels, simd::kPanelWidth);
  validator.check_multiple("kernel_y * input channels", shape.kernel_y * input_channels, 4);

  const size_t output_channels = shape.output_channels;
  validator.check_arrays(layer, output_channels, shape.kernel_x * shape.kernel_y * input_channels);
  if (layer.shortcut_scale.empty()) return;

  validator.check_size("shortcut_scale", layer.shortcut_scale.size(), output_channels);
  validator.check_scales("shortcut_scale", layer.shortcut_scale);
  if (shape.output_channels != input_channels || shape.stride_x != 1 || shape.stride_y != 1 ||
      2 * shape.pad_x != (shape.kernel_x - 1) * shape.dilation ||
      2 * shape.pad_y != shape.kernel_y - 1) {
    const auto format_pair = [](int y, int x) {
      return std::string("(") + std::to_string(y) + ", " + std::to_string(x) + ")";
    };
    validator.fail(
        "a residual layer must preserve the width, height and channels of its input, got " +
        std::to_string(input_channels) + " input channels, output_channels " +
        std::to_string(shape.output_channels) + ", kernel " +
        format_pair(shape.kernel_y, shape.kernel_x) + ", stride " +
        format_pair(shape.stride_y, shape.stride_x) + ", padding " +
        format_pair(shape.pad_y, shape.pad_x) + " and dilation " + std::to_string(shape.dilation));
  }
}

}  // namespace

int LayerShape::compute_output_width(int input_width) const {
  return compute_output_size(input_width, kernel_x, stride_x, pad_x, dilation);
}

int LayerShape::compute_output_height(int input_height) const {
  return compute_output_size(input_height, kernel_y, stride_y, pad_y, 1);
}

ConvNetwork::ConvNetwork(std::span<const LayerData> layers) {
  if (layers.empty() || layers.size() > kMaxLayerCount) {
    throw std::invalid_argument("layers has " + std::to_string(layers.size()) +
                                " elements, expected 1 to " + std::to_string(kMaxLayerCount));
  }
  int channels = 1;
  for (const LayerData& layer : layers) {
    const LayerShape& shape = layer.shape;
    const size_t layer_index = layers_.size();
    validate_layer(layer, layer_index, channels);
    // The kernel addresses the shortcut with the column stride of the output, which includes the
    // vertical padding of the next layer.
    const int next_pad_y =
        layer_index + 1 < layers.size() ? layers[layer_index + 1].shape.pad_y : 0;
    if (!layer.shortcut_scale.empty() && next_pad_y != shape.pad_y) {
      LayerValidator(layer_index)
          .fail("a residual layer has pad_y " + std::to_string(shape.pad_y) +
                ", expected that of the next layer, " + std::to_string(next_pad_y));
    }
    const bool has_whole_runs = shape.kernel_y * channels % (4 * simd::kRunQuads) == 0;
    layers_.push_back({shape,
                       channels,
                       weights_.size(),
                       has_whole_runs && simd::fits_int16_sums(layer.weights),
                       {layer.bias.begin(), layer.bias.end()},
                       {layer.scale.begin(), layer.scale.end()},
                       {layer.shortcut_scale.begin(), layer.shortcut_scale.end()}});
    const simd::PackedWeights packed(layer.weights, layer.weights.size() / shape.output_channels);
    weights_.insert(weights_.end(), packed.bytes().begin(), packed.bytes().end());
    channels = shape.output_channels;
  }
}

void ConvNetwork::forward(std::span<const uint8_t> columns, int height, FeatureMaps& maps) const {
  if (height <= 0 || columns.size() % height != 0) {
    throw std::invalid_argument("columns has " + std::to_string(columns.size()) +
                                " elements, expected a multiple of the positive height " +
                                std::to_string(height));
  }
  const int width = static_cast<int>(columns.size() / height);
  maps.resize(layers_.size() + 1);
  maps[0].reset(width, height, 1, layers_[0].shape.pad_x, layers_[0].shape.pad_y);
  if (layers_[0].shape.pad_y == 0) {
    std::ranges::copy(columns, maps[0].at(0));
  } else {
    for (int x = 0; x < width; ++x) {
      std::memcpy(maps[0].at(x), &columns[static_cast<size_t>(x) * height], height);
    }
  }
  simd::Readahead readahead{weights_.data(), weights_.data() + weights_.size()};
  const auto compute_activations = simd::get_kernels<simd::GemmKernels>().compute_activations;
  for (size_t i = 0; i < layers_.size(); ++i) {
    const Layer& layer = layers_[i];
    const LayerShape& shape = layer.shape;
    const LayerShape next = i + 1 < layers_.size() ? layers_[i + 1].shape : LayerShape{};
    const FeatureMap& input = maps[i];
    FeatureMap& output = maps[i + 1];
    output.reset(shape.compute_output_width(input.width()),
                 shape.compute_output_height(input.height()), shape.output_channels, next.pad_x,
                 next.pad_y);
    const int tile_width = output.height() > 1 ? kTileWidth : kSingleRowTileWidth;
    for (int x = 0; x < output.width(); x += tile_width) {
      if (width > kMaxUnpolledWidth) throw_if_cancelled();
      for (int y = 0; y < output.height(); ++y) {
        const simd::GemmArgs args{
            .input = input.at(x * shape.stride_x - shape.pad_x, y * shape.stride_y - shape.pad_y),
            .rows = static_cast<size_t>(std::min(tile_width, output.width() - x)),
            .row_stride = input.stride() * shape.stride_x,
            .taps = shape.kernel_x,
            .tap_bytes = shape.kernel_y * layer.input_channels,
            .tap_stride = input.stride() * shape.dilation,
            .weights = &weights_[layer.weight_offset],
            .bias = layer.bias.data(),
            .outputs = shape.output_channels,
            .fits_int16_sums = layer.fits_int16_sums,
            .readahead = &readahead};
        const uint8_t* shortcut = layer.shortcut_scale.empty() ? nullptr : input.at(x, y);
        compute_activations(args, {layer.scale.data(), shortcut, layer.shortcut_scale.data(),
                                   output.at(x, y), output.stride()});
      }
    }
  }
}

}  // namespace ocrfast::nn
