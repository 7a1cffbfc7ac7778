#include "nn/detection_network.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <stdexcept>
#include <string>
#include <utility>

#include "core/cancellation.h"
#include "nn/layer_validator.h"
#include "simd/isa.h"
#include "simd/kernels/gemm.h"

namespace ocrfast::nn {
namespace {

constexpr int kCellChannels = 8;

constexpr LayerShape make_square_shape(int outputs, int kernel, int stride, int dilation = 1) {
  const int pad = kernel > 1 ? dilation : 0;
  return {outputs, kernel, kernel, stride, stride, pad, pad, dilation};
}

constexpr std::array kDetectorShapes{make_square_shape(16, 6, 4),
                                     make_square_shape(32, 3, 2),
                                     make_square_shape(32, 3, 1),
                                     make_square_shape(48, 3, 2),
                                     make_square_shape(48, 3, 1),
                                     make_square_shape(48, 3, 1, 2),
                                     make_square_shape(4 * 32, 1, 1),
                                     make_square_shape(32, 3, 1),
                                     make_square_shape(4 * kCellChannels, 1, 1)};
/// The shuffled output of layer kUpsamplingIndex is added to the output of layer kSkipIndex.
constexpr size_t kSkipIndex = 2, kUpsamplingIndex = 6, kHeadIndex = kDetectorShapes.size() - 1;

/// Returns the channels of the map that layer `index` reads.
constexpr int get_input_channels(size_t index) {
  if (index == 0) return kDetectorInputChannels;
  return kDetectorShapes[index - 1].output_channels / (index - 1 == kUpsamplingIndex ? 4 : 1);
}

constexpr bool has_shortcut(size_t index) {
  return kDetectorShapes[index].stride_x == 1 && index != kHeadIndex;
}

/// Consecutive active tiles of one row.
struct TileRun {
  int row, first_column, end_column;
};

/// Returns the runs of each 8-connected group of active tiles, in row-major order.
std::vector<std::vector<TileRun>> find_tile_groups(const TileMask& tiles) {
  std::vector<TileRun> runs;
  std::vector<size_t> row_offsets{0};
  for (int row = 0; row < tiles.row_count(); ++row) {
    tiles.visit_runs(row, [&](int first, int end) { runs.push_back({row, first, end}); });
    row_offsets.push_back(runs.size());
  }
  std::vector<std::vector<TileRun>> groups;
  std::vector<bool> is_visited(runs.size());
  for (size_t seed = 0; seed < runs.size(); ++seed) {
    if (is_visited[seed]) continue;
    is_visited[seed] = true;
    std::vector<TileRun>& group = groups.emplace_back(1, runs[seed]);
    for (size_t next = 0; next < group.size(); ++next) {
      const TileRun run = group[next];
      for (int row : {run.row - 1, run.row + 1}) {
        if (row < 0 || row >= tiles.row_count()) continue;
        for (size_t i = row_offsets[row]; i < row_offsets[row + 1]; ++i) {
          if (runs[i].first_column > run.end_column) break;
          if (is_visited[i] || runs[i].end_column < run.first_column) continue;
          is_visited[i] = true;
          group.push_back(runs[i]);
        }
      }
    }
    std::ranges::sort(group, {},
                      [](const TileRun& run) { return std::pair(run.row, run.first_column); });
  }
  return groups;
}

/// Row-major activations, [y][x][channel], for a rectangle of tiles and two positions around it.
class TileMap {
 public:
  static constexpr int kMargin = 2;

  /// `bounds` is in tiles, each of which has `tile_size` x `tile_size` positions. The activations
  /// are uninitialized.
  void reset(const Box& bounds, int tile_size, int channels) {
    tile_size_ = tile_size, channels_ = channels;
    left_ = bounds.left * tile_size - kMargin, top_ = bounds.top * tile_size - kMargin;
    stride_ = static_cast<size_t>(bounds.width() * tile_size + 2 * kMargin) * channels;
    activations_.clear();
    activations_.resize(stride_ * (bounds.height() * tile_size + 2 * kMargin));
  }

  /// Zeroes the positions within `margin` of `run`, some of which its neighbors then overwrite.
  void clear_margin(const TileRun& run, int margin) {
    const int left = run.first_column * tile_size_, right = run.end_column * tile_size_;
    const int top = run.row * tile_size_, bottom = top + tile_size_;
    for (int y = top - margin; y < bottom + margin; ++y) {
      const int width = y < top || y >= bottom ? right - left + margin : margin;
      std::memset(at(left - margin, y), 0, static_cast<size_t>(width) * channels_);
      std::memset(at(right, y), 0, static_cast<size_t>(margin) * channels_);
    }
  }

  int tile_size() const { return tile_size_; }
  size_t stride() const { return stride_; }
  uint8_t* at(int x, int y) {
    return &activations_[(y - top_) * stride_ + static_cast<size_t>(x - left_) * channels_];
  }

 private:
  simd::Buffer<uint8_t> activations_;
  int tile_size_ = 0, channels_ = 0, left_ = 0, top_ = 0;
  size_t stride_ = 0;
};

/// The buffers of one call of `find_cells`.
template <class Layer>
class GroupEvaluator {
 public:
  explicit GroupEvaluator(const std::vector<Layer>& layers) : layers_(layers) {}

  void evaluate_group(std::span<const TileRun> runs,
                      const DetectionNetwork::InputReader& read_input, float min_logit,
                      std::vector<DetectionCell>& cells) {
    runs_ = runs;
    bounds_ = {};
    for (const TileRun& run : runs) {
      bounds_.include({run.first_column, run.row, run.end_column, run.row + 1});
    }
    TileMap *input = &maps_[0], *output = &maps_[1];
    prepare_map(*input, kTileSize, 0);
    visit_rows(*input,
               [&](int y, int left, int right) { read_input(y, left, right, input->at(left, y)); });
    for (size_t index = 0; index < kHeadIndex; ++index) {
      if (index == kSkipIndex) output = &skipped_;
      if (index == kUpsamplingIndex) {
        upsample_and_add(*input, skipped_);
        input = &skipped_;
        continue;
      }
      prepare_map(*output, input->tile_size() / kDetectorShapes[index].stride_x, index + 1);
      convolve(index, *input, *output);
      input = std::exchange(output, &maps_[output == &maps_[0]]);
    }
    collect_cells(*input, min_logit, cells);
  }

 private:
  /// Prepares the input of layer `index`.
  void prepare_map(TileMap& map, int tile_size, size_t index) const {
    map.reset(bounds_, tile_size, get_input_channels(index));
    for (const TileRun& run : runs_) map.clear_margin(run, kDetectorShapes[index].pad_x);
  }

  template <class Visitor>
  void visit_rows(const TileMap& map, Visitor visit) const {
    const int size = map.tile_size();
    for (const TileRun& run : runs_) {
      throw_if_cancelled();
      for (int y = run.row * size; y < (run.row + 1) * size; ++y) {
        visit(y, run.first_column * size, run.end_column * size);
      }
    }
  }

  /// Returns the product of layer `index` for the output positions `left` to `right` of row `y`.
  simd::GemmArgs make_product(size_t index, TileMap& input, int y, int left, int right) {
    const LayerShape& shape = kDetectorShapes[index];
    const Layer& layer = layers_[index];
    const int channels = get_input_channels(index), stride = shape.stride_x;
    simd::GemmArgs args{.input = input.at(left * stride - shape.pad_x, y * stride - shape.pad_y),
                        .rows = static_cast<size_t>(right - left),
                        .row_stride = static_cast<size_t>(channels * stride),
                        .taps = shape.kernel_y,
                        .tap_bytes = shape.kernel_x * channels,
                        .tap_stride = input.stride(),
                        .weights = layer.weights.data(),
                        .bias = layer.bias.data(),
                        .outputs = shape.output_channels,
                        .fits_int16_sums = layer.fits_int16_sums};
    if (shape.dilation == 1) return args;
    // A tap must be contiguous, so the dilated patches are copied.
    patches_.resize(args.rows * args.taps * args.tap_bytes);
    uint8_t* patch = patches_.data();
    for (size_t x = 0; x < args.rows; ++x) {
      for (int i = 0; i < shape.kernel_y * shape.kernel_x; ++i, patch += channels) {
        const size_t offset = i / shape.kernel_x * input.stride() + i % shape.kernel_x * channels;
        std::memcpy(patch, args.input + x * channels + offset * shape.dilation, channels);
      }
    }
    args.input = patches_.data();
    args.tap_stride = args.tap_bytes;
    args.row_stride = args.taps * args.tap_stride;
    return args;
  }

  void convolve(size_t index, TileMap& input, TileMap& output) {
    const Layer& layer = layers_[index];
    visit_rows(output, [&](int y, int left, int right) {
      kernels_.compute_activations(
          make_product(index, input, y, left, right),
          {layer.scale.data(), has_shortcut(index) ? input.at(left, y) : nullptr,
           layer.shortcut_scale.data(), output.at(left, y), layer.scale.size()});
    });
  }

  /// Each half of the outputs is two adjacent positions of one row of `output`.
  void upsample_and_add(TileMap& input, TileMap& output) {
    const Layer& layer = layers_[kUpsamplingIndex];
    const size_t half_size = layer.scale.size() / 2;
    visit_rows(input, [&](int y, int left, int right) {
      simd::GemmArgs args = make_product(kUpsamplingIndex, input, y, left, right);
      args.outputs /= 2;
      for (int half = 0; half < 2; ++half) {
        uint8_t* row = output.at(2 * left, 2 * y + half);
        kernels_.compute_activations(
            args, {&layer.scale[half * half_size], row, &layer.shortcut_scale[half * half_size],
                   row, half_size});
        args.weights += half_size * args.tap_bytes;
        args.bias += half_size;
      }
    });
  }

  void collect_cells(TileMap& input, float min_logit, std::vector<DetectionCell>& cells) {
    const std::vector<float>& scale = layers_[kHeadIndex].scale;
    visit_rows(input, [&](int y, int left, int right) {
      row_scales_.resize(right - left, 1);
      outputs_.resize((right - left) * scale.size());
      kernels_.compute_scores(make_product(kHeadIndex, input, y, left, right), scale.data(),
                              row_scales_.data(), outputs_.data(), scale.size());
      for (int i = 0; i < 4 * (right - left); ++i) {
        const float* values = &outputs_[static_cast<size_t>(i) * kCellChannels];
        if (values[0] <= min_logit) continue;
        cells.push_back({2 * (left + i / 4) + i % 2,
                         2 * y + i / 2 % 2,
                         values[0],
                         values[1],
                         {values[2], values[3]},
                         {values[4], values[5]},
                         {values[6], values[7]}});
      }
    });
  }

  const std::vector<Layer>& layers_;
  const simd::GemmKernels& kernels_ = simd::get_kernels<simd::GemmKernels>();
  std::span<const TileRun> runs_;
  Box bounds_;
  std::array<TileMap, 2> maps_;
  TileMap skipped_;
  simd::Buffer<uint8_t> patches_;
  simd::Buffer<float> outputs_;
  std::vector<float> row_scales_;
};

}  // namespace

std::span<const LayerShape> DetectionNetwork::get_layer_shapes() { return kDetectorShapes; }

DetectionNetwork::DetectionNetwork(std::span<const LayerData> layers) {
  if (layers.size() != kDetectorShapes.size()) {
    throw std::invalid_argument("layers has " + std::to_string(layers.size()) +
                                " elements, expected " + std::to_string(kDetectorShapes.size()));
  }
  for (const LayerData& layer : layers) {
    const size_t index = layers_.size();
    const LayerShape& shape = kDetectorShapes[index];
    const LayerValidator validator(index);
    const size_t tap_bytes = shape.kernel_x * get_input_channels(index);
    const size_t depth = shape.kernel_y * tap_bytes, outputs = shape.output_channels;
    validator.check_arrays(layer, outputs, depth);
    validator.check_size("shortcut_scale", layer.shortcut_scale.size(),
                         has_shortcut(index) ? outputs : 0);
    validator.check_scales("shortcut_scale", layer.shortcut_scale);
    layers_.push_back(
        {simd::PackedWeights(layer.weights, depth),
         tap_bytes % (4 * simd::kRunQuads) == 0 && simd::fits_int16_sums(layer.weights),
         {layer.bias.begin(), layer.bias.end()},
         {layer.scale.begin(), layer.scale.end()},
         {layer.shortcut_scale.begin(), layer.shortcut_scale.end()}});
  }
}

std::vector<DetectionCell> DetectionNetwork::find_cells(const TileMask& tiles,
                                                        const InputReader& read_input,
                                                        float min_logit) const {
  std::vector<DetectionCell> cells;
  GroupEvaluator<Layer> evaluator(layers_);
  for (const std::vector<TileRun>& runs : find_tile_groups(tiles)) {
    evaluator.evaluate_group(runs, read_input, min_logit, cells);
  }
  std::ranges::sort(cells, {},
                    [](const DetectionCell& cell) { return std::pair(cell.row, cell.column); });
  return cells;
}

}  // namespace ocrfast::nn
