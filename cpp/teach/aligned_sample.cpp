#include "teach/aligned_sample.h"

#include <algorithm>
#include <utility>

#include "model/checks.h"
#include "nn/line_encoder.h"
#include "recognize/normalization.h"
#include "recognize/retries.h"
#include "teach/forced_alignment.h"

namespace ocrfast::teach {
namespace {

// Standard deviations at a strength of 1. Those of the top and the baseline are in text heights.
constexpr float kTopJitter = 0.04f, kBaselineJitter = 0.025f, kXScaleJitter = 0.05f;
constexpr float kStrokeWeightJitter = 0.4f;

// The probabilities of using the recognizer's retry scale, and of blurring.
constexpr float kCondensedWideningProbability = 0.7f, kWideningProbability = 0.15f;
constexpr float kBlurProbability = 0.25f;

void validate_alignment(const SampleAlignment& alignment, const image::Image& image,
                        size_t char_count) {
  constexpr double kMaxCoordinate = 4e6;
  const recognize::LineMetrics& metrics = alignment.metrics;
  model::check_range("a sample's left", metrics.left, 0, image.width - 1);
  model::check_range("a sample's right", metrics.right, metrics.left + 1, image.width);
  model::check_range("a sample's top", metrics.top, -kMaxCoordinate, kMaxCoordinate);
  model::check_range("a sample's baseline", metrics.baseline, -kMaxCoordinate, kMaxCoordinate);
  model::check_range("a sample's text height", metrics.height(), 1, 4.0 * (image.height + 4));
  model::check_range("a sample's frame count", estimate_frame_count(metrics), 0, kMaxFrameCount);
  model::check_size("a sample's char_centers", alignment.char_centers.size(), char_count);
  model::check_all_in_range("a sample's char_centers", alignment.char_centers, -kMaxCoordinate,
                            kMaxCoordinate);
  model::check_range("a sample's tolerance", alignment.tolerance, 0, 99);
}

}  // namespace

float estimate_frame_count(const recognize::LineMetrics& metrics) {
  return static_cast<float>(metrics.right - metrics.left) / metrics.height() *
         (recognize::kBaselineRow - recognize::kTopRow) / nn::kFrameWidth;
}

void check_transcript_length(std::u32string_view text) {
  model::check_range("the transcript's length", static_cast<double>(text.size()), 1,
                     kMaxTranscriptLength);
}

AlignedSample::AlignedSample(const image::Image& image, std::u32string text,
                             SampleAlignment alignment)
    : text_(std::move(text)), alignment_(std::move(alignment)) {
  check_transcript_length(text_);
  validate_alignment(alignment_, image, text_.size());
  image::crop_line(image, get_full_region(image), line_image_);
  recognize::measure_line(line_image_);  // Only to deskew; the alignment has the metrics.
}

float AlignedSample::compute_x_scale() const {
  return recognize::compute_x_scale(text_.size(), estimate_frame_count(alignment_.metrics), {});
}

bool AlignedSample::is_condensed() const {
  return compute_x_scale() > recognize::XScaleParams{}.critical_x_scale;
}

void AlignedSample::normalize(float x_scale, AugmentedLine& output) const {
  normalize(alignment_.metrics, x_scale, output);
}

void AlignedSample::normalize(const recognize::LineMetrics& metrics, float x_scale,
                              AugmentedLine& output) const {
  recognize::normalize_line(line_image_.pixels, metrics, x_scale, output.line);
  output.text = text_;
  output.char_centers.clear();
  for (float x : alignment_.char_centers) {
    output.char_centers.push_back((x - output.line.origin) / output.line.pixels_per_column);
  }
}

void AlignedSample::augment(const AugmentationParams& params, Rng& rng,
                            AugmentedLine& output) const {
  const float strength = params.strength;
  recognize::LineMetrics metrics = alignment_.metrics;
  const float height = metrics.height();
  metrics.top += strength * kTopJitter * height * rng.sample_normal();
  metrics.baseline += strength * kBaselineJitter * height * rng.sample_normal();
  const float widening_probability =
      is_condensed() ? kCondensedWideningProbability : kWideningProbability;
  const float x_scale = rng.sample_uniform() < widening_probability ? compute_x_scale() : 1;
  normalize(metrics, x_scale * (1 + strength * kXScaleJitter * rng.sample_normal()), output);
  if (rng.sample_uniform() < params.shuffle_probability) shuffle_characters(output, rng);
  shift_line(output, static_cast<int>(rng.sample_index(nn::kFrameWidth + 1)) - nn::kFrameWidth / 2);
  if (rng.sample_uniform() < kBlurProbability) {
    blur_line(output.line, std::min(strength * rng.sample_uniform(), 1.0f));
  }
  change_stroke_weight(
      output.line, std::clamp(strength * kStrokeWeightJitter * rng.sample_normal(), -1.0f, 1.0f));
}

}  // namespace ocrfast::teach
