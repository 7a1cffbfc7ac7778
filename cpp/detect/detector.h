// Text detection: finds the regions of an image that may hold a line of text.
#pragma once

#include <optional>

#include "detect/detection.h"
#include "detect/digit_rows.h"
#include "detect/edge_detector.h"
#include "image/image.h"
#include "image/pyramid.h"

namespace ocrfast::detect {

struct DetectorParams {
  EdgeDetectorParams edge_detector{};
  /// If set, the regions are merged into rows of widely spaced digits.
  std::optional<DigitRowParams> digit_rows{};
};

DetectorParams get_print_params();
DetectorParams get_handwriting_params();

/// Finds text of any color and polarity that is skewed by up to 10 degrees.
///
/// Favors recall over precision, because the recognizer rejects what is not text. Adds levels to
/// `pyramid` as needed, so that repeated searches share them.
Detection detect_regions(image::Pyramid& pyramid, const DetectorParams& params = {});

Detection detect_regions(const image::Image& image, const DetectorParams& params = {});

}  // namespace ocrfast::detect
