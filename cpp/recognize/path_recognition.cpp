// Recognizer::recognize_path.
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "core/cancellation.h"
#include "image/rectification.h"
#include "recognize/cascade.h"
#include "recognize/path_metrics.h"
#include "recognize/recognizer.h"

namespace ocrfast::recognize {

RecognizedSegment Recognizer::recognize_path(const image::Image& image, const LinePath& path) {
  constexpr PathParams kParams;
  throw_if_cancelled();
  image::LineImage& line = workspace_->line_image;
  image::rectify_line(image, path, line);
  const TextRegion strip = line.region;
  RecognizedSegment best{strip};
  if (const std::optional<LineMetrics> measured = measure_line(line, params_.line_metrics)) {
    const auto try_metrics = [&](const LineMetrics& metrics) {
      RecognizedSegment segment{strip};
      last_stage_ = run_cascade(model_, params_, second_stage_use_, metrics, *workspace_);
      decode_best_hypothesis(image, segment);
      if (best.words.empty() ||
          (!segment.words.empty() && segment.text_score > best.text_score + kParams.min_score_gain))
        best = std::move(segment);
    };
    LineMetrics detected = apply_path_rows(line, *measured);
    const float error = std::max(std::abs(measured->top - detected.top),
                                 std::abs(measured->baseline - detected.baseline));
    const bool is_close = error <= kParams.max_row_error * path.height + 1;
    if (is_close) {
      LineMetrics metrics = *measured;
      metrics.is_light_on_dark = detected.is_light_on_dark;
      try_metrics(metrics);
    }
    if (!is_close || get_mean_text_score(best) < kParams.max_detected_rows_score)
      try_metrics(detected);
    if (!measured->has_certain_polarity &&
        (best.words.empty() || get_mean_text_score(best) < kParams.max_inverted_score)) {
      detected.is_light_on_dark = !detected.is_light_on_dark;
      try_metrics(detected);
    }
    best.is_bimodal = measured->is_bimodal, best.is_noise_free = measured->is_noise_free;
  }
  best.region = approximate_path(*line.path, strip.box, image.width, image.height);
  const float center_x = static_cast<float>(best.region.box.left + best.region.box.right) / 2;
  const float y_offset = best.region.slope * (center_x - line.path->center.x);
  best.top += y_offset, best.baseline += y_offset;
  return best;
}

}  // namespace ocrfast::recognize
