#include "recognize/retries.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "image/histogram.h"
#include "recognize/char_boxes.h"
#include "recognize/params.h"

namespace ocrfast::recognize {
namespace {

constexpr int kGlyphSampleCount = 300;

bool has_sufficient_score(const LineHypothesis& hypothesis, float frames_per_char,
                          const RetryParams& params) {
  const float expected_char_count =
      std::max(static_cast<float>(count_characters(hypothesis.words)),
               static_cast<float>(hypothesis.frame_count()) / frames_per_char / 2);
  return hypothesis.text_score > params.min_sufficient_score * expected_char_count;
}

bool is_isolated_line(const LineMetrics& measured, const LineHypothesis& hypothesis,
                      const RetryParams& params) {
  const int min_frame_count = hypothesis.words.empty() ? params.min_inverted_frames_without_words
                                                       : params.min_inverted_frames;
  return measured.row_profile_contrast > params.min_isolated_contrast &&
         measured.edge_energy_fraction > params.min_isolated_energy_fraction &&
         hypothesis.frame_count() > min_frame_count;
}

/// Returns `metrics` with the rows that the detector estimated for a padded region, unless they are
/// nearly the same.
std::optional<LineMetrics> apply_detected_rows(const TextRegion& region, LineMetrics metrics,
                                               const RetryParams& params) {
  const float center = static_cast<float>(region.box.height()) / 2;
  const float text_height = *region.text_height;
  const float top = center - params.detected_top_offset * text_height;
  const float baseline = center + params.detected_baseline_offset * text_height;
  if (std::abs(top - metrics.top) + std::abs(baseline - metrics.baseline) <
      params.min_row_difference * text_height) {
    return std::nullopt;
  }
  metrics.top = top;
  metrics.baseline = baseline;
  return metrics;
}

}  // namespace

float compute_x_scale(size_t char_count, float frame_count, const XScaleParams& params) {
  const float required_scale =
      params.min_frames_per_char * static_cast<float>(char_count) / std::max(frame_count, 1.0f);
  if (required_scale <= 1) return 1;
  return std::min(params.scale_factor * required_scale, params.max_x_scale);
}

float find_longest_gap(const LineHypothesis& hypothesis, const RetryParams& params) {
  float longest_gap = 0, previous_frame = 0;
  for (const Word& word : hypothesis.words) {
    for (const Character& character : word.characters) {
      if (character.confidence < params.min_gap_end_confidence) continue;
      longest_gap = std::max(longest_gap, character.frame - previous_frame);
      previous_frame = character.frame;
    }
  }
  return std::max(longest_gap, static_cast<float>(hypothesis.frame_count()) - previous_frame);
}

void retry_normalization(const model::Model& model, const RecognizerParams& recognizer_params,
                         const RetryParams& params, const LineMetrics& measured,
                         LineWorkspace& workspace) {
  const HypothesisParams& hypothesis_params = recognizer_params.hypothesis;
  const image::LineImage& line_image = workspace.line_image;
  LineHypothesis& best = workspace.best;
  const auto try_hypothesis = [&](const LineMetrics& metrics, float x_scale, float min_gain) {
    LineHypothesis& candidate = workspace.candidate;
    evaluate_hypothesis(model, hypothesis_params, line_image, metrics, x_scale, candidate);
    if (candidate.text_score > best.text_score + min_gain) std::swap(best, candidate);
  };
  const auto needs_retry = [&] {
    return !has_sufficient_score(best, hypothesis_params.frames_per_char, params);
  };
  const bool is_detected = line_image.region.text_height.has_value();

  if (needs_retry() && (!is_detected || (!measured.has_certain_polarity &&
                                         is_isolated_line(measured, best, params)))) {
    LineMetrics inverted = measured;
    inverted.is_light_on_dark = !inverted.is_light_on_dark;
    try_hypothesis(inverted, 1, params.min_score_gain);
  }

  // In a tight crop of a bold glyph, the foreground is taken for the background.
  image::Plane& pixels = workspace.line_image.pixels;
  if (!is_detected && needs_retry() &&
      pixels.width() <= params.max_glyph_aspect_ratio * pixels.height() && measured.is_bimodal) {
    const Box bounds{0, 0, pixels.width(), pixels.height()};
    const image::Histogram histogram(pixels, bounds, kGlyphSampleCount);
    const uint8_t dark = histogram.compute_quantile(0), light = histogram.compute_quantile(1);
    LineMetrics filled = measured;
    filled.left = 0, filled.right = bounds.right;
    filled.top = 0, filled.baseline = static_cast<float>(bounds.bottom);
    filled.is_light_on_dark = 2 * histogram.compute_quantile(0.5f) > dark + light;
    const uint8_t background = filled.is_light_on_dark ? dark : light;
    const image::Plane original = pixels;
    pixels.fill_margins(background, background, background);
    try_hypothesis(filled, 1, params.min_glyph_score_gain);
    pixels = original;
  }

  // In dot-matrix type, each row of dots is measured as a line.
  if (!is_detected && needs_retry() &&
      measured.foreground_bottom - measured.foreground_top >
          params.min_dot_matrix_height * measured.height()) {
    LineMetrics extended = best.metrics;
    extended.top = static_cast<float>(measured.foreground_top);
    extended.baseline = static_cast<float>(measured.foreground_bottom);
    return try_hypothesis(extended, 1, params.min_score_gain);
  }

  // A very narrow typeface was taught at a larger x scale.
  const auto char_count = static_cast<float>(count_characters(best.words));
  const float x_scale = compute_x_scale(
      count_characters(best.words), static_cast<float>(best.text_frame_count()), params.x_scale);
  if (x_scale > params.x_scale.critical_x_scale &&
      best.activations.matches.head_weight > params.min_taught_head_weight) {
    return try_hypothesis(best.metrics, x_scale, params.min_preferred_score_gain);
  }

  // Fragments of other lines can distort the measured rows without affecting the detector's.
  const float expected_char_count = std::max(
      char_count, params.min_fill_fraction * compute_char_capacity(best, hypothesis_params));
  if (best.text_score > params.min_detected_rows_score &&
      best.text_score < params.max_detected_rows_mean_score * expected_char_count &&
      is_padded_region(line_image.region, recognizer_params.line_metrics)) {
    if (const auto detected = apply_detected_rows(line_image.region, best.metrics, params)) {
      try_hypothesis(*detected, 1, params.min_score_gain);
    }
  }

  const bool is_confident = best.text_score > params.min_confident_mean_score * char_count;
  if (char_count < params.min_rescaled_char_count ||
      (is_confident && find_longest_gap(best, params) < params.max_confident_gap_frames)) {
    return;
  }

  // Icons and superscripts make a line appear taller than its characters.
  const LineMetrics char_metrics = measure_characters({line_image, best.metrics, best.line},
                                                      recognizer_params.char_boxes, best.words);
  if (char_metrics.height() < params.max_char_height_ratio * best.metrics.height() &&
      char_metrics.height() > params.min_char_height_ratio * best.metrics.height()) {
    return try_hypothesis(char_metrics, 1,
                          is_confident ? params.min_preferred_score_gain : params.min_score_gain);
  }

  // Condensed type has too few frames per character.
  if (x_scale > 1 && !is_confident) try_hypothesis(best.metrics, x_scale, params.min_score_gain);
}

}  // namespace ocrfast::recognize
