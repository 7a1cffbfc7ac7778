#include "match/template_match.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "core/cancellation.h"
#include "simd/isa.h"
#include "simd/kernels/template_match.h"

namespace ocrfast::match {
namespace {

// A bound on the FFT's rounding error, as a fraction of the squared range of the pixels. The
// tests require a quarter of this.
constexpr float kRelativeFftError = 4e-6f;

constexpr size_t kMaxAlwaysDirectArea = 256;
constexpr size_t kBandArea = size_t{1} << 21;  // Offsets between two checks for cancellation.

// The cost of one term of `sum_squared_errors`, in the unit of Correlator::cost.
template <class Pixel>
constexpr double kCostPerTerm = std::is_integral_v<Pixel> ? 2 : 8;

/// Returns the sum of (pixels - pattern)^2 where `is_included(x)`. Written for
/// auto-vectorization.
template <class Predicate>
double sum_row_errors(const uint8_t* pixels, const uint8_t* pattern, size_t count,
                      Predicate is_included) {
  double total = 0;
  for (size_t first = 0; first < count; first += simd::kMaxExactArea) {
    int32_t sum = 0;
    for (size_t x = first; x < std::min(count, first + simd::kMaxExactArea); ++x) {
      const auto difference = static_cast<int16_t>((pixels[x] - pattern[x]) * is_included(x));
      sum += difference * difference;
    }
    total += sum;
  }
  return total;
}

template <class Predicate>
double sum_row_errors(const float* pixels, const float* pattern, size_t count,
                      Predicate is_included) {
  double total = 0;
  for (size_t x = 0; x < count; ++x) {
    const double difference = (double{pixels[x]} - pattern[x]) * is_included(x);
    total += difference * difference;
  }
  return total;
}

/// Returns bounds on the pixel values of the image and the pattern.
simd::ValueRange find_value_range(const TemplateSearch<uint8_t>&) { return {0, 255}; }

simd::ValueRange find_value_range(const TemplateSearch<float>& search) {
  simd::ValueRange value_range{search.image[0], search.image[0]};
  for (const auto pixels : {search.image, search.pattern}) {
    const simd::ValueRange range =
        simd::get_kernels<simd::TemplateMatchKernels>().find_range(pixels.data(), pixels.size());
    if (!(range.min > -1e18f && range.max < 1e18f)) {
      throw std::invalid_argument(
          "image or template has a pixel that is NaN, infinite or too large to square");
    }
    value_range = {std::min(value_range.min, range.min), std::max(value_range.max, range.max)};
  }
  return value_range;
}

/// Returns `convert` of each pixel, padded with `fill` to `padded_size`.
template <class Output, class Input, class Convert>
simd::Buffer<Output> pad_plane(std::span<const Input> pixels, Extent size, Extent padded_size,
                               Output fill, Convert convert) {
  simd::Buffer<Output> plane(padded_size.area());
  for (size_t y = 0; y < padded_size.rows; ++y) {
    if (y % 256 == 255) throw_if_cancelled();
    Output* const row = &plane[y * padded_size.columns];
    const size_t width = y < size.rows ? size.columns : 0;
    if (width) std::ranges::transform(pixels.subspan(y * width, width), row, convert);
    std::fill(row + width, row + padded_size.columns, fill);
  }
  return plane;
}

/// A uint8 image with the padding and scratch buffer that the sliding-window kernels need.
struct SlidingImage {
  SlidingImage(const TemplateSearch<uint8_t>& search, Extent extent, std::span<float> errors) {
    const Extent offsets = search.count_offsets(), pattern = search.pattern_size;
    // An odd number of cache lines per row distributes a column over all cache sets.
    const Extent size{extent.rows + simd::kSlidingRows,
                      simd::round_up<size_t>(extent.columns + simd::kSlidingMargin, 128) + 64};
    pixels = pad_plane(search.image, search.image_size, size, uint8_t{128}, std::identity{});
    scratch.resize((simd::kSlidingRows + 3) *
                   (offsets.columns + pattern.columns + simd::kSlidingMargin));
    arguments = {pixels.data(), size.columns, pattern.rows,    pattern.columns,
                 errors.data(), offsets.rows, offsets.columns, scratch.data()};
  }

  /// Calls `process` for bands of result rows, and checks for cancellation between them.
  template <class Process>
  void for_each_band(Process process) const {
    const size_t band_rows = simd::round_up(kBandArea / arguments.columns + 1, simd::kSlidingRows);
    for (size_t top = 0; top < arguments.rows; top += band_rows) {
      throw_if_cancelled();
      simd::SlidingWindowArgs band = arguments;
      band.image += top * band.stride;
      band.errors += top * band.columns;
      band.rows = std::min(band_rows, arguments.rows - top);
      process(band);
    }
  }

  simd::Buffer<uint8_t> pixels;
  simd::Buffer<uint32_t> scratch;
  simd::SlidingWindowArgs arguments;
};

/// For a template that is nearly as large as the image.
template <class Pixel>
void match_each_offset(const TemplateSearch<Pixel>& search, size_t included_count,
                       std::span<float> errors) {
  const size_t columns = search.count_offsets().columns;
  for (size_t i = 0; i < errors.size(); ++i) {
    throw_if_cancelled();
    const double sum = search.sum_squared_errors({i / columns, i % columns});
    errors[i] = static_cast<float>(sum / static_cast<double>(included_count));
  }
}

/// Returns the cost of `match_directly`, in the unit of Correlator::cost.
double estimate_direct_cost(Extent offsets, Extent pattern, bool is_masked) {
  const simd::TemplateMatchKernels& sliding = simd::get_kernels<simd::TemplateMatchKernels>();
  const Extent computed{simd::round_up(offsets.rows, simd::kSlidingRows),
                        simd::round_up<size_t>(offsets.columns, 32)};
  const Extent quads{pattern.rows, simd::round_up<size_t>(pattern.columns, 4)};
  return static_cast<double>(computed.area()) * static_cast<double>(quads.area()) /
         (is_masked ? sliding.masked_terms_per_step : sliding.terms_per_step);
}

void match_directly(const TemplateSearch<uint8_t>& search, size_t included_count,
                    std::span<float> errors) {
  const SlidingImage image(search, search.image_size, errors);
  const Extent size = search.pattern_size,
               quads{size.rows, simd::round_up<size_t>(size.columns, 4)};
  if (included_count < size.area()) {
    const auto pattern = pad_plane(search.pattern, size, quads, uint8_t{0}, std::identity{});
    const auto mask =
        pad_plane(search.mask, size, quads, uint8_t{0},
                  [](uint8_t is_included) -> uint8_t { return is_included ? 255 : 0; });
    image.for_each_band([&](const simd::SlidingWindowArgs& band) {
      simd::get_kernels<simd::TemplateMatchKernels>().match_masked(
          band, pattern.data(), mask.data(), 1 / static_cast<float>(included_count));
    });
    return;
  }
  const auto weights = pad_plane(search.pattern, size, quads, int8_t{0},
                                 [](uint8_t pixel) { return static_cast<int8_t>(pixel - 128); });
  uint32_t constant = 0;
  for (const int weight : weights) constant += weight * (weight + 256);
  image.for_each_band([&](const simd::SlidingWindowArgs& band) {
    simd::get_kernels<simd::TemplateMatchKernels>().match(band, weights.data(), constant);
  });
}

/// For an unmasked uint8 template. The squared pixels come from running sums, which leaves one
/// real correlation.
float match_bytes_by_fft(const TemplateSearch<uint8_t>& search, const Correlator& correlator,
                         std::span<float> errors) {
  const SlidingImage image(search, correlator.get_padded_extent(), errors);
  const auto area = static_cast<double>(search.pattern.size());
  std::vector<float> pattern;
  double constant = 0;
  for (const int pixel : search.pattern) {
    pattern.push_back(static_cast<float>(-2 * (pixel - 128) / area));
    constant += (pixel - 128) * (pixel - 128);
  }
  correlator.correlate(image.arguments.image, image.arguments.stride, pattern.data(),
                       errors.data());

  // The running sums have 31 bits, so a large template is taken in bands of rows.
  const size_t height = image.arguments.height,
               band_height = simd::kMaxEnergyArea / image.arguments.width;
  for (size_t top = 0; top < height; top += band_height) {
    simd::SlidingWindowArgs band = image.arguments;
    band.image += top * band.stride;
    band.height = std::min(band_height, height - top);
    const bool is_last = top + band.height == height;
    simd::get_kernels<simd::TemplateMatchKernels>().add_energy(
        band, static_cast<float>(1 / area), is_last ? static_cast<float>(constant / area) : 0,
        is_last ? 0 : std::numeric_limits<float>::lowest());
  }
  return kRelativeFftError * 255 * 255;
}

/// The mean of (p - t)^2 is the correlation of p^2 with the mask, plus that of p with -2t, plus a
/// constant. Pixels are first normalized to -1..1, so that both terms have a similar magnitude.
template <class Pixel>
float match_by_complex_fft(const TemplateSearch<Pixel>& search, const Correlator& correlator,
                           size_t included_count, simd::ValueRange value_range,
                           std::span<float> errors) {
  const auto [min_value, max_value] = value_range;
  const float midpoint = (min_value + max_value) / 2,
              half_range = std::max((max_value - min_value) / 2, 1e-18f);
  const auto normalize = [midpoint, scale = 1 / half_range](Pixel pixel) {
    return (pixel - midpoint) * scale;
  };
  const auto read_image_row = [&search, normalize](size_t y, size_t x, size_t count, float* squares,
                                                   float* values) {
    const auto [rows, columns] = search.image_size;
    const size_t inside = y < rows ? std::min(count, columns - x) : 0;
    const Pixel* const pixels = inside ? &search.image[y * columns + x] : nullptr;
    std::fill(std::transform(pixels, pixels + inside, values, normalize), values + count, 0.0f);
    std::transform(values, values + count, squares, [](float value) { return value * value; });
  };

  std::vector<float> weights(search.pattern.size()), products(weights.size());
  double constant = 0;
  for (size_t i = 0; i < weights.size(); ++i) {
    if (!search.mask.empty() && !search.mask[i]) continue;
    const float value = normalize(search.pattern[i]);
    weights[i] = 1 / static_cast<float>(included_count);
    products[i] = -2 * value * weights[i];
    constant += double{value} * value / static_cast<double>(included_count);
  }
  correlator.correlate(read_image_row,
                       {weights.data(), products.data(), search.pattern_size.columns},
                       errors.data());
  const auto shift = static_cast<float>(constant);
  for (float& error : errors) error = std::max(error + shift, 0.0f) * (half_range * half_range);
  return kRelativeFftError * 4 * half_range * half_range;
}

}  // namespace

template <class Pixel>
Extent TemplateSearch<Pixel>::count_offsets() const {
  const auto format_size = [](Extent size) {
    return std::to_string(size.columns) + "x" + std::to_string(size.rows);
  };
  if (image.size() != image_size.area() || pattern.size() != pattern_size.area() ||
      (!mask.empty() && mask.size() != pattern.size())) {
    throw std::invalid_argument("image, template and mask have " + std::to_string(image.size()) +
                                ", " + std::to_string(pattern.size()) + " and " +
                                std::to_string(mask.size()) + " elements, expected an image of " +
                                format_size(image_size) + " and a template and mask of " +
                                format_size(pattern_size));
  }
  if (pattern.empty()) throw std::invalid_argument("the template is empty");
  if (pattern_size.rows > image_size.rows || pattern_size.columns > image_size.columns) {
    throw std::invalid_argument("the template (" + format_size(pattern_size) +
                                ") is larger than the image (" + format_size(image_size) + ")");
  }
  return {image_size.rows - pattern_size.rows + 1, image_size.columns - pattern_size.columns + 1};
}

template <class Pixel>
size_t TemplateSearch<Pixel>::count_included_pixels() const {
  return pattern.size() - std::ranges::count(mask, 0);
}

template <class Pixel>
double TemplateSearch<Pixel>::sum_squared_errors(Offset offset, double cutoff) const {
  const auto [rows, columns] = pattern_size;
  double sum = 0;
  for (size_t y = 0; y < rows && sum <= cutoff; ++y) {
    const Pixel* const pixels = &image[(offset.top + y) * image_size.columns + offset.left];
    const Pixel* const row = &pattern[y * columns];
    if (mask.empty()) {
      sum += sum_row_errors(pixels, row, columns, [](size_t) { return true; });
    } else {
      const uint8_t* const mask_row = &mask[y * columns];
      sum +=
          sum_row_errors(pixels, row, columns, [mask_row](size_t x) { return mask_row[x] != 0; });
    }
  }
  return sum;
}

template <class Pixel>
float match_template(const TemplateSearch<Pixel>& search, std::span<float> errors) {
  const Extent offsets = search.count_offsets(), size = search.pattern_size;
  if (errors.size() != offsets.area()) {
    throw std::invalid_argument("errors has " + std::to_string(errors.size()) +
                                " elements, expected " + std::to_string(offsets.area()));
  }
  const size_t area = size.area(), included_count = search.count_included_pixels();
  if (included_count == 0)
    throw std::invalid_argument("mask is all zeros, which excludes every pixel");
  const simd::ValueRange value_range = find_value_range(search);
  const bool is_masked = included_count < area;
  const bool is_real =
      std::is_integral_v<Pixel> && !is_masked && size.columns <= simd::kMaxEnergyArea;
  const Correlator correlator(search.image_size, size, is_real);
  if constexpr (std::is_integral_v<Pixel>) {
    if (area <= kMaxAlwaysDirectArea ||
        (area <= simd::kMaxExactArea &&
         estimate_direct_cost(offsets, size, is_masked) <= correlator.cost())) {
      match_directly(search, included_count, errors);
      return 0;
    }
  }
  const double terms = static_cast<double>(errors.size()) * static_cast<double>(area);
  if (terms * kCostPerTerm<Pixel> <= correlator.cost()) {
    match_each_offset(search, included_count, errors);
    return 0;
  }
  if constexpr (std::is_integral_v<Pixel>) {
    if (is_real) return match_bytes_by_fft(search, correlator, errors);
  }
  return match_by_complex_fft(search, correlator, included_count, value_range, errors);
}

template struct TemplateSearch<uint8_t>;
template struct TemplateSearch<float>;
template float match_template(const TemplateSearch<uint8_t>&, std::span<float>);
template float match_template(const TemplateSearch<float>&, std::span<float>);

}  // namespace ocrfast::match
