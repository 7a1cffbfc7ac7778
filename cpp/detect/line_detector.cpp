#include "detect/line_detector.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>

#include "simd/isa.h"
#include "simd/kernels/detector_input.h"

namespace ocrfast::detect {
namespace {

using nn::kDetectorInputChannels, nn::kTileSize;

/// The last column and row, and the pixels beyond them, repeat the last pixel with a gradient.
void read_input_channels(const image::Image& image, int y, int left, int right, uint8_t* channels) {
  y = std::min(y, image.height - 2);
  const int first = std::min(left, image.width - 2),
            count = std::min(right, image.width - 1) - first;
  const ptrdiff_t offset = ptrdiff_t{first} * image.step;
  simd::get_kernels<simd::DetectorInputKernels>().compute_channels(
      image.row(y) + offset, image.row(y + 1) + offset, image.step, count, channels);
  for (int x = count; x < right - left; ++x) {
    std::memcpy(channels + x * kDetectorInputChannels,
                channels + (count - 1) * kDetectorInputChannels, kDetectorInputChannels);
  }
}

nn::TileMask remove_flat_tiles(const image::Image& image, const nn::TileMask& tiles,
                               int min_gradient) {
  // The smallest text has more rows than this.
  constexpr int kRowStep = 4, kTileBytes = kTileSize * kDetectorInputChannels;
  nn::TileMask result(image.width, image.height);
  std::vector<uint8_t> channels(static_cast<size_t>(tiles.column_count()) * kTileBytes), maxima;
  for (int row = 0; row < tiles.row_count(); ++row) {
    tiles.visit_runs(row, [&](int first, int end) {
      maxima.assign(static_cast<size_t>(end - first) * kTileBytes, 0);
      for (int y = row * kTileSize + 1; y < (row + 1) * kTileSize; y += kRowStep) {
        read_input_channels(image, y, first * kTileSize, end * kTileSize, channels.data());
        std::transform(maxima.begin(), maxima.end(), channels.begin(), maxima.begin(),
                       [](uint8_t a, uint8_t b) { return std::max(a, b); });
      }
      for (size_t i = 1; i < maxima.size(); i += kDetectorInputChannels) {
        if (maxima[i] < min_gradient) continue;
        result.set_tile(first + static_cast<int>(i / kTileBytes), row);
        i |= kTileBytes - 1;
      }
    });
  }
  return result;
}

/// Returns the tiles of `finer` that lie under the small text among `cells`.
nn::TileMask find_small_text_tiles(std::span<const nn::DetectionCell> cells,
                                   const image::Image& finer, const LineDetectorParams& params) {
  constexpr int kCellsPerFinerTile = kTileSize / (2 * nn::kCellSize);
  const float max_log_height = std::log(params.max_refinement_height / nn::kBaseTextHeight);
  nn::TileMask tiles(finer.width, finer.height);
  for (const nn::DetectionCell& cell : cells) {
    if (cell.log_height >= max_log_height) continue;
    tiles.set_tile(cell.column / kCellsPerFinerTile, cell.row / kCellsPerFinerTile);
  }
  return tiles;
}

}  // namespace

std::vector<DetectedLine> detect_lines(const nn::DetectionNetwork& network, image::Pyramid& pyramid,
                                       const nn::TileMask& tiles,
                                       const LineDetectorParams& params) {
  const int width = pyramid[0].width, height = pyramid[0].height;
  if (std::min(width, height) < params.min_full_resolution_height) return {};
  std::vector<nn::TileMask> masks{tiles};
  // At the top level, text as tall as the image is within the range of heights.
  for (int level = 1; (std::min(width, height) >> (level - 1)) > params.max_height; ++level) {
    masks.push_back(masks.back().downscale(width >> level, height >> level));
  }
  const int top_level = static_cast<int>(masks.size()) - 1;
  const bool is_small =
      top_level == 0 || int64_t{width} * height <= params.max_complete_pixel_count;
  const float min_score = std::min(params.min_refinement_score, params.linking.min_cell_score);

  std::vector<DetectedLine> lines;
  std::vector<nn::DetectionCell> cells;
  if (tiles.count_active_tiles() == 0) return lines;
  for (int level = top_level; level >= 0; --level) {
    const image::Image image = pyramid[level];
    std::optional<nn::TileMask> active;
    if (level == 0 && !is_small) {
      active = find_small_text_tiles(cells, image, params).intersect(tiles);
      if (active->count_active_tiles() >
          params.max_refinement_fraction * tiles.count_active_tiles())
        active.reset();
    }
    if (!active) active = remove_flat_tiles(image, masks[level], params.min_tile_gradient);
    cells = network.find_cells(active->dilate(), std::bind_front(read_input_channels, image),
                               std::log(min_score / (1 - min_score)));
    const auto scale = static_cast<float>(1 << level);
    const float min_height = level ? params.min_height : params.min_full_resolution_height;
    for (const DetectedLine& line : link_cells(cells, scale, params.linking)) {
      const float line_height = line.path.height / scale;
      if (line_height >= min_height && line_height <= params.max_height) lines.push_back(line);
    }
  }
  std::ranges::stable_sort(lines, std::greater{}, [](const DetectedLine& line) {
    return line.score * line.score * line.path.length;
  });
  return lines;
}

}  // namespace ocrfast::detect
