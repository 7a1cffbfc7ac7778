#include "detect/edge_map.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <iterator>
#include <span>
#include <utility>

#include "core/cancellation.h"
#include "image/components.h"
#include "image/histogram.h"
#include "simd/aligned.h"
#include "simd/isa.h"
#include "simd/kernels/pixels.h"

namespace ocrfast::detect {
namespace {

constexpr int kTileHeight = 16;

/// The contrast of kTileHeight rows, and its peak in each block of 64 columns.
struct TileRow {
  simd::Buffer<uint8_t> contrast;
  std::vector<uint8_t> peaks;
};

/// A thin stroke has edges at its two sides only; filling one-pixel holes connects them.
void fill_holes(std::span<uint64_t> bits) {
  uint64_t previous = 0;
  for (size_t i = 0; i < bits.size(); ++i) {
    const uint64_t word = bits[i], next = i + 1 < bits.size() ? bits[i + 1] : 0;
    bits[i] |= (word << 1 | previous >> 63) & (word >> 1 | next << 63);
    previous = word;
  }
}

/// Dense small components are the texture of a photograph or a halftone, not punctuation.
void remove_texture(std::vector<EdgeComponent>& components, int block_count, int height,
                    const EdgeMapParams& params) {
  std::vector<int> counts(static_cast<size_t>(block_count) * (height / 64 + 1));
  const auto is_small = [limit = params.small_component_height](const EdgeComponent& component) {
    return component.box.height() < limit;
  };
  const auto get_tile_count = [&](const Box& box) -> int& {
    return counts[static_cast<size_t>(box.top / 64) * block_count + (box.left - 1) / 64];
  };
  for (const EdgeComponent& component : components) {
    get_tile_count(component.box) += is_small(component);
  }
  std::erase_if(components, [&](const EdgeComponent& component) {
    return is_small(component) &&
           get_tile_count(component.box) > params.max_small_components_per_tile;
  });
}

/// Removes paper edges and table rules that touch the top or bottom of the image. Where text is
/// sparse, one would be detected as a large digit 1 and determine the scale.
void remove_borders(std::vector<EdgeComponent>& components, int width, int height,
                    const EdgeMapParams& params) {
  const int min_height = std::max({params.min_border_height,
                                   static_cast<int>(params.min_border_width_fraction * width),
                                   static_cast<int>(params.min_border_height_fraction * height)});
  std::erase_if(components, [&](const EdgeComponent& component) {
    const Box& box = component.box;
    return (box.top <= 1 || box.bottom >= height - 1) &&
           box.height() > std::max(min_height, params.min_border_aspect_ratio * box.width());
  });
}

/// Keeps each bit at which a downward run of `length` set bits starts.
void erode_vertically(std::vector<uint64_t>& bits, size_t block_count, int length) {
  for (int covered = 1; covered < length; covered *= 2) {
    const size_t shift = std::min(std::min(covered, length - covered) * block_count, bits.size());
    for (size_t i = 0; i + shift < bits.size(); ++i) bits[i] &= bits[i + shift];
    std::fill(bits.end() - shift, bits.end(), 0);
  }
}

/// Returns the bits of the vertical runs of at least `length` rows: a morphological opening.
std::vector<uint64_t> open_vertically(std::vector<uint64_t> bits, size_t block_count, int length) {
  erode_vertically(bits, block_count, length);
  for (int covered = 1; covered < length; covered *= 2) {
    const size_t shift = static_cast<size_t>(std::min(covered, length - covered)) * block_count;
    for (size_t i = bits.size(); i-- > shift;) bits[i] |= bits[i - shift];
  }
  return bits;
}

int estimate_noise_floor(const image::Image& image, const EdgeMapParams& params) {
  image::Histogram contrasts;
  const Box box{0, 0, image.width - 2, image.height};
  image::sample_positions(box, params.noise_sample_count, [&](int x, int y) {
    const uint8_t* pixel = image.row(y) + ptrdiff_t{x} * image.step;
    int contrast = 0;
    for (int c = 0; c < std::min(image.step, 3); ++c) {
      contrast = std::max(contrast, std::abs(pixel[c] - pixel[c + 2 * image.step]));
    }
    contrasts.add(contrast);
  });
  const int noise = contrasts.compute_quantile(params.noise_quantile);
  return std::min(noise * params.noise_factor + params.noise_offset, params.max_noise_floor);
}

}  // namespace

EdgeMap::EdgeMap(const image::Image& image, const EdgeMapParams& params)
    : params_(params),
      width_(image.width),
      height_(image.height),
      block_count_(std::max(image.width - 2, 0) / 64 + 1),
      bits_(static_cast<size_t>(block_count_) * height_) {
  if (image.width < 3) return;
  const simd::PixelKernels& kernels = simd::get_kernels<simd::PixelKernels>();
  const int column_count = image.width - 2, block_count = block_count_;
  const int min_threshold = std::max(estimate_noise_floor(image, params), params.min_contrast);
  const ptrdiff_t stride = ptrdiff_t{block_count} * 64;
  simd::Buffer<uint8_t> scratch(stride * image.step);
  const auto count_rows = [&](int top) { return std::clamp(image.height - top, 0, kTileHeight); };
  const auto fill_tiles = [&](TileRow& tiles, int top) {
    for (int y = 0; y < count_rows(top); ++y) {
      kernels.compute_contrast(image.row(top + y), image.step, column_count, scratch.data(),
                               &tiles.contrast[y * stride]);
    }
    kernels.compute_block_maxima(tiles.contrast.data(), stride, count_rows(top), block_count,
                                 tiles.peaks.data());
  };
  TileRow current, below;
  for (TileRow* tiles : {&current, &below}) {
    tiles->contrast.assign(stride * count_rows(0), 0);
    tiles->peaks.resize(block_count);
  }
  std::vector<uint8_t> peaks_above(block_count), thresholds(block_count);
  fill_tiles(current, 0);
  for (int top = 0; top < image.height; top += kTileHeight) {
    throw_if_cancelled();
    fill_tiles(below, top + kTileHeight);
    for (int i = 0; i < block_count; ++i) {
      // The adjacent peaks raise the threshold of a tile that holds only the ends of a line's
      // strokes, so that blur and compression artifacts around them are not edges.
      const auto adjacent_peak =
          static_cast<int>(params.adjacent_peak_weight * std::max(peaks_above[i], below.peaks[i]));
      const int peak = std::max<int>(current.peaks[i], adjacent_peak);
      thresholds[i] = static_cast<uint8_t>(
          std::max(min_threshold, static_cast<int>(params.min_peak_fraction * peak)));
    }
    for (int y = 0; y < count_rows(top); ++y) {
      const auto bits =
          std::span(bits_).subspan(static_cast<size_t>(top + y) * block_count, block_count);
      kernels.threshold_to_bits(&current.contrast[y * stride], thresholds.data(), block_count,
                                bits.data());
      fill_holes(bits);
    }
    peaks_above = current.peaks;
    std::swap(current, below);
  }
}

float EdgeMap::estimate_slope() const {
  // Cross-correlates the row profiles of adjacent slices of kSliceWidth columns.
  constexpr int kSliceWidth = 32, kMaxShift = 7;
  std::vector<int16_t> previous(height_ + 2 * kMaxShift), counts(previous.size());
  int64_t correlations[2 * kMaxShift + 1] = {};
  for (int slice = 0; slice < 2 * block_count_; ++slice, previous.swap(counts)) {
    throw_if_cancelled(slice, 8);
    for (int y = 0; y < height_; ++y) {
      const auto bits = static_cast<uint32_t>(
          bits_[static_cast<size_t>(y) * block_count_ + slice / 2] >> slice % 2 * kSliceWidth);
      counts[y + kMaxShift] = static_cast<int16_t>(bits ? std::popcount(bits) : 0);
    }
    for (int shift = 0; shift <= 2 * kMaxShift; ++shift) {
      int32_t sum = 0;
      for (int y = 0; y < height_; ++y) sum += previous[y + kMaxShift] * counts[y + shift];
      correlations[shift] += sum;
    }
  }
  const int64_t* best = std::max_element(correlations + 1, correlations + 2 * kMaxShift);
  if (*best * 100 <= correlations[kMaxShift] * (100 + params_.min_skew_gain_percent) ||
      best[-1] > *best || best[1] > *best) {
    return 0;
  }
  // Parabolic interpolation of the peak.
  const auto curvature = static_cast<float>(2 * (2 * *best - best[-1] - best[1]) + 1);
  return (static_cast<float>(best - correlations - kMaxShift) +
          static_cast<float>(best[1] - best[-1]) / curvature) /
         kSliceWidth;
}

int EdgeMap::deskew(float slope) {
  const auto compute_shift = [&](int x) {
    return static_cast<int>(std::lround(-slope * static_cast<float>(x)));
  };
  const int last_shift = compute_shift(block_count_ * 64), y_offset = std::max(-last_shift, 0);
  std::vector<uint64_t> deskewed(static_cast<size_t>(height_ + std::abs(last_shift)) *
                                 block_count_);
  for (int x = 0; x < block_count_ * 64;) {
    const int block = x / 64, shift = compute_shift(x);
    uint64_t mask = 0;
    for (; x / 64 == block && compute_shift(x) == shift; ++x) mask |= uint64_t{1} << x % 64;
    for (size_t y = 0; y < static_cast<size_t>(height_); ++y) {
      deskewed[(y + (shift + y_offset)) * block_count_ + block] |=
          bits_[y * block_count_ + block] & mask;
    }
  }
  bits_.swap(deskewed);
  height_ += std::abs(last_shift);
  return y_offset;
}

bool EdgeMap::close_crossings(int min_arm_length, int min_rule_length) {
  const size_t stride = block_count_, max_gap = params_.max_crossing_gap;
  std::vector<uint64_t> arms = bits_, closed = bits_;
  erode_vertically(arms, stride, min_arm_length);
  bool has_gaps = false;
  for (size_t gap = 1; gap <= max_gap; ++gap) {
    throw_if_cancelled();
    for (size_t i = 0; i + (min_arm_length + gap) * stride < arms.size(); ++i) {
      const uint64_t crossed = arms[i] & arms[i + (min_arm_length + gap) * stride];
      for (size_t y = min_arm_length; crossed && y < min_arm_length + gap; ++y) {
        has_gaps |= (crossed & ~bits_[i + y * stride]) != 0;
        closed[i + y * stride] |= crossed;
      }
    }
  }
  if (!has_gaps) return false;
  const std::vector<uint64_t> rules = open_vertically(std::move(closed), stride, min_rule_length);
  bool changed = false;
  for (size_t i = 0; i < rules.size(); ++i) {
    changed |= (rules[i] & ~bits_[i]) != 0;
    bits_[i] |= rules[i];
  }
  return changed;
}

std::vector<EdgeComponent> EdgeMap::label_components(const std::vector<uint64_t>& bits) const {
  image::ComponentLabeler labeler;
  for (int y = 0; y < height_; ++y) {
    throw_if_cancelled(y, 16);
    labeler.add_row(y,
                    std::span(bits).subspan(static_cast<size_t>(y) * block_count_, block_count_));
  }
  std::vector<EdgeComponent> components = labeler.get_components<EdgeComponent>(width_);
  throw_if_cancelled();
  // The contrast at x compares pixels x and x + 2, so it is centered on x + 1.
  for (EdgeComponent& component : components) ++component.box.left, ++component.box.right;
  remove_texture(components, block_count_, height_, params_);
  remove_borders(components, width_, height_, params_);
  return components;
}

std::vector<EdgeComponent> EdgeMap::find_components() const { return label_components(bits_); }

std::vector<EdgeComponent> EdgeMap::find_components_and_rules(int min_rule_length) const {
  if (min_rule_length > height_) return find_components();
  const std::vector<uint64_t> rule_bits = open_vertically(bits_, block_count_, min_rule_length);
  std::vector<uint64_t> other_bits = bits_;
  // A scanned rule is ragged, so its adjacent columns are cleared too.
  for (size_t i = 0; i < other_bits.size(); ++i) {
    other_bits[i] &= ~(rule_bits[i] | rule_bits[i] << 1 | rule_bits[i] >> 1);
  }
  std::vector<EdgeComponent> rules = label_components(rule_bits);
  for (EdgeComponent& rule : rules) rule.is_rule = true;
  const auto get_left = [](const EdgeComponent& component) { return component.box.left; };
  const std::vector<EdgeComponent> others = label_components(other_bits);
  std::vector<EdgeComponent> merged;
  std::ranges::merge(others, rules, std::back_inserter(merged), {}, get_left, get_left);
  return merged;
}

}  // namespace ocrfast::detect
