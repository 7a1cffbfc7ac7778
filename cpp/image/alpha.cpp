#include "image/alpha.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <cstring>

#include "simd/isa.h"
#include "simd/kernels/alpha.h"

namespace ocrfast::image {
namespace {

/// Histograms of the horizontal runs of visible pixels, by gray value. A run's edge is its first
/// pixel, and its interior is the pixel that differs most from that: in an outlined character,
/// the outline and the fill.
struct RunHistograms {
  std::array<int, 256> edge_counts{}, interior_counts{};
};

RunHistograms count_visible_runs(const Image& image, uint8_t min_alpha) {
  RunHistograms runs;
  // Sampling every third row still intersects the smallest text.
  for (int y = std::min(1, image.height - 1); y < image.height; y += 3) {
    const uint8_t* pixel = image.row(y);
    const uint8_t* const end = pixel + 4 * ptrdiff_t{image.width};
    while (pixel != end) {
      if (pixel[3] < min_alpha) {
        pixel += 4;
        continue;
      }
      const int edge = pixel[0] + pixel[1] + pixel[2];
      int darkest = edge, lightest = edge;
      for (; pixel != end && pixel[3] >= min_alpha; pixel += 4) {
        darkest = std::min(darkest, pixel[0] + pixel[1] + pixel[2]);
        lightest = std::max(lightest, pixel[0] + pixel[1] + pixel[2]);
      }
      ++runs.edge_counts[edge / 3];
      ++runs.interior_counts[(edge - darkest > lightest - edge ? darkest : lightest) / 3];
    }
  }
  return runs;
}

/// A minimum contrast for every run has a much higher weight than the contrast of the interiors.
double score_background(const RunHistograms& runs, int background) {
  constexpr int kSufficientContrast = 63;
  double sum = 0;
  for (int gray_value = 0; gray_value < 256; ++gray_value) {
    if (runs.edge_counts[gray_value] == 0 && runs.interior_counts[gray_value] == 0) continue;
    const int contrast = std::abs(gray_value - background);
    sum += 2.0 * (runs.edge_counts[gray_value] + runs.interior_counts[gray_value]) *
           std::min(contrast, kSufficientContrast);
    sum += runs.interior_counts[gray_value] * std::sqrt(contrast);
  }
  return sum;
}

simd::AlphaRange compute_alpha_range(const Image& image) {
  simd::AlphaRange range;
  const auto extend_range = simd::get_kernels<simd::AlphaKernels>().extend_range;
  for (int y = 0; y < image.height; ++y) extend_range(image.row(y), image.width, range);
  return range;
}

/// Counts of horizontally neighboring pixel pairs.
struct AlphaEdgeCounts {
  int64_t total = 0;
  int64_t alpha = 0;       ///< Any edge in alpha.
  int64_t alpha_only = 0;  ///< An edge in alpha that the colors lack, other than a border.
  int64_t shared = 0;      ///< An edge in both alpha and the colors.
  int64_t hidden = 0;      ///< An edge in the colors between two transparent pixels.
  int64_t visible = 0;     ///< Any other edge in the colors.
  bool has_transparent_white = false;
  bool has_transparent_color = false;  ///< Neither black nor white.
};

AlphaEdgeCounts count_alpha_edges(const Image& image, int max_transparent_alpha,
                                  const PaddingParams& params) {
  AlphaEdgeCounts counts;
  for (int y = std::min(1, image.height - 1); y < image.height; y += 3) {
    const uint8_t* left = image.row(y);
    const uint8_t* above = image.row(std::max(0, y - params.min_border_height));
    counts.total += image.width - 1;
    for (int x = 1; x < image.width; ++x, left += 4, above += 4) {
      const uint8_t* const right = left + 4;
      if (std::memcmp(left, right, 4) == 0) continue;
      const int alpha_contrast = std::abs(left[3] - right[3]);
      const int color_contrast =
          std::abs(left[0] + left[1] + left[2] - right[0] - right[1] - right[2]) / 3;
      for (const uint8_t* pixel : {left, right}) {
        if (pixel[3] != 0) continue;
        const int sum = pixel[0] + pixel[1] + pixel[2];
        counts.has_transparent_white |= sum == 3 * 255;
        counts.has_transparent_color |= sum > 0 && sum < 3 * 255;
      }
      if (alpha_contrast < params.min_edge_contrast) {
        if (color_contrast < params.min_edge_contrast) continue;
        const bool is_hidden = alpha_contrast == 0 && left[3] <= max_transparent_alpha;
        ++(is_hidden ? counts.hidden : counts.visible);
        continue;
      }
      ++counts.alpha;
      if (color_contrast >= params.min_color_contrast_ratio * alpha_contrast) {
        ++counts.shared;
      } else {
        counts.alpha_only += above[3] != left[3] || above[7] != right[3];
      }
    }
  }
  return counts;
}

}  // namespace

bool is_alpha_padding(const Image& image, const PaddingParams& params) {
  const simd::AlphaRange range = compute_alpha_range(image);
  if (range.min == range.max) return true;

  const AlphaEdgeCounts counts = count_alpha_edges(image, range.max / 4, params);
  const bool is_noise = counts.alpha > params.min_noise_edge_fraction * counts.total;
  if (is_noise && image.height >= params.min_noise_height) return true;
  if (counts.hidden + counts.shared + counts.visible == 0) return false;
  // Drawing libraries start from transparent black or white. Any other color suggests a window,
  // whose widgets' rounded corners exist only in alpha.
  const int64_t evidence = counts.has_transparent_color   ? counts.shared + counts.visible
                           : counts.has_transparent_white ? counts.shared
                                                          : 0;
  return counts.alpha_only <= counts.hidden + params.max_alpha_only_ratio * evidence;
}

std::optional<uint8_t> choose_background(const Image& image) {
  const simd::AlphaRange range = compute_alpha_range(image);
  if (range.min == range.max) return std::nullopt;

  const RunHistograms runs = count_visible_runs(image, static_cast<uint8_t>(range.max / 4 + 1));
  return std::ranges::max(std::array<uint8_t, 5>{255, 0, 128, 192, 63}, {},
                          [&](int background) { return score_background(runs, background); });
}

void composite_over_background(const Image& image, uint8_t background, uint8_t* output) {
  const auto composite_row = simd::get_kernels<simd::AlphaKernels>().composite;
  for (int y = 0; y < image.height; ++y) {
    composite_row(image.row(y), image.width, background, output + 4 * ptrdiff_t{image.width} * y);
  }
}

}  // namespace ocrfast::image
