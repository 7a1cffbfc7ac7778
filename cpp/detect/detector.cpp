#include "detect/detector.h"

#include <utility>

namespace ocrfast::detect {

DetectorParams get_print_params() { return {}; }

DetectorParams get_handwriting_params() { return {.digit_rows = DigitRowParams{}}; }

Detection detect_regions(image::Pyramid& pyramid, const DetectorParams& params) {
  Detection detection = detect_from_edges(pyramid, params.edge_detector);
  if (params.digit_rows) {
    detection.regions =
        merge_digit_rows(pyramid[0], std::move(detection.regions), *params.digit_rows);
  }
  return detection;
}

Detection detect_regions(const image::Image& image, const DetectorParams& params) {
  image::Pyramid pyramid(image);
  return detect_regions(pyramid, params);
}

}  // namespace ocrfast::detect
