// The mean squared error of a template at every offset in an image, and the best matches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "match/correlator.h"

namespace ocrfast::match {

struct Offset {
  size_t top, left;
};

/// An image and a template (`pattern`), each in contiguous rows. Pixel is uint8_t or float.
template <class Pixel>
struct TemplateSearch {
  std::span<const Pixel> image;
  Extent image_size;
  std::span<const Pixel> pattern;
  Extent pattern_size;
  std::span<const uint8_t> mask;  ///< Empty, or of the pattern's size. Zeros exclude pixels.

  /// Returns the number of valid offsets per axis. Throws std::invalid_argument if the sizes are
  /// inconsistent.
  Extent count_offsets() const;

  /// Returns the number of pattern pixels that the mask includes.
  size_t count_included_pixels() const;

  /// Returns the sum of squared errors at one offset, exact for bytes. Once the sum exceeds
  /// `cutoff`, the remaining rows may be skipped.
  double sum_squared_errors(Offset offset,
                            double cutoff = std::numeric_limits<double>::infinity()) const;
};

/// Fills `errors`, which has one value per offset, and returns a bound on their absolute error: 0
/// if the sums are exact, as they are for uint8 templates of up to 256 pixels.
///
/// Throws std::invalid_argument if the mask is all zeros or a pixel is not finite.
template <class Pixel>
float match_template(const TemplateSearch<Pixel>& search, std::span<float> errors);

/// Greedy non-maximum suppression: repeatedly selects the offset of lowest error that overlaps no
/// selected one, up to `count` offsets and an error of `max_error`. Ties are resolved in
/// row-major order. `max_error` defaults to a quarter of the variance of the pattern's included
/// pixels.
template <class Pixel>
std::vector<Offset> locate(const TemplateSearch<Pixel>& search, std::optional<float> max_error,
                           size_t count);

}  // namespace ocrfast::match
