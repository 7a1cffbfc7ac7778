#include "recognize/recognizer.h"

#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <variant>

#include "core/cancellation.h"
#include "decode/constraints.h"
#include "recognize/cascade.h"
#include "recognize/retries.h"
#include "recognize/screening.h"
#include "recognize/word_decoding.h"

namespace ocrfast::recognize {
namespace {

void validate_region(const image::Image& image, const TextRegion& region, size_t index) {
  using std::to_string;
  const Box& box = region.box;
  const std::string name = "regions[" + to_string(index) + "]";
  // A detector pads its regions, so their rows may exceed the image.
  const int max_overhang = image.height + image.width;
  if (box.empty() || box.left < 0 || box.right > image.width || box.top < -max_overhang ||
      box.bottom > image.height + max_overhang) {
    throw std::invalid_argument(
        name + ".box is (" + to_string(box.left) + ", " + to_string(box.top) + ", " +
        to_string(box.right) + ", " + to_string(box.bottom) +
        "), expected a non-empty box with columns from 0 to " + to_string(image.width) +
        " and rows from " + to_string(-max_overhang) + " to " +
        to_string(image.height + max_overhang));
  }
  if (!(std::abs(region.slope) <= 1)) {
    throw std::invalid_argument(name + ".slope is " + to_string(region.slope) +
                                ", expected -1 to 1");
  }
  if (region.text_height && !(*region.text_height > 0 && *region.text_height <= max_overhang)) {
    throw std::invalid_argument(name + ".text_height is " + to_string(*region.text_height) +
                                ", expected above 0 and at most " + to_string(max_overhang));
  }
}

}  // namespace

Recognizer::Recognizer(const model::Model& model, const RecognizerParams& params,
                       const decode::DecodeOptions& options)
    : model_(model), params_(params), options_(options) {
  if (options.is_constrained())
    params_.hypothesis.lattice_margin = decode::kConstrainedLatticeMargin;
}

LineHypothesis* Recognizer::search_hypotheses(const TextRegion& region, LineMetrics metrics,
                                              std::optional<float> min_edge_energy_fraction) {
  const bool requires_single_line = min_edge_energy_fraction.has_value();
  if (requires_single_line && (metrics.edge_energy_fraction < *min_edge_energy_fraction ||
                               has_second_line(metrics, region.box.height(), params_.screening))) {
    return nullptr;
  }
  if (region.text_height) {
    const std::optional<LineMetrics> screened =
        screen_detected_region(region, is_padded_region(region, params_.line_metrics), metrics,
                               params_.hypothesis.min_text_height, params_.screening);
    if (!screened) return nullptr;
    metrics = *screened;
  }
  LineHypothesis& best = workspace_->best;
  // A crop has no page that could reveal its language, so the caller's hint decides.
  const bool is_requested = !region.text_height && second_stage_use_ != SecondStageUse::kNever &&
                            needs_second_stage(model_, options_.language_hint);
  const SecondStageUse use = is_requested ? SecondStageUse::kAllLines : second_stage_use_;
  last_stage_ = run_cascade(model_, params_, use, metrics, *workspace_);
  if (const auto* retries = std::get_if<RetryParams>(&params_.refinement)) {
    if (requires_single_line &&
        find_longest_gap(best, *retries) > retries->max_single_line_gap_frames) {
      return nullptr;
    }
  }
  return &best;
}

LineHypothesis* Recognizer::find_best_hypothesis(const image::Image& image,
                                                 const TextRegion& region,
                                                 std::optional<float> min_edge_energy_fraction) {
  image::crop_line(image, region, workspace_->line_image);
  const auto metrics = measure_line(workspace_->line_image, params_.line_metrics);
  return metrics ? search_hypotheses(region, *metrics, min_edge_energy_fraction) : nullptr;
}

RecognizedSegment Recognizer::recognize(const image::Image& image, const TextRegion& region,
                                        std::optional<float> min_edge_energy_fraction) {
  throw_if_cancelled();
  image::crop_line(image, region, workspace_->line_image);
  RecognizedSegment segment = read_line_image(image, region, min_edge_energy_fraction);
  const ColorEqualizationParams& params = params_.color_equalization;
  if (!segment.is_noise_free ||
      !equalize_colors(image, workspace_->best, segment.words, params, workspace_->line_image))
    return segment;
  RecognizedSegment equalized = read_line_image(image, region, min_edge_energy_fraction);
  if (is_equalization_better(segment, equalized, params)) return equalized;
  return segment;
}

RecognizedSegment Recognizer::read_line_image(const image::Image& image, const TextRegion& region,
                                              std::optional<float> min_edge_energy_fraction) {
  RecognizedSegment segment{region};
  const auto metrics = measure_line(workspace_->line_image, params_.line_metrics);
  if (!metrics) return segment;
  segment.is_bimodal = metrics->is_bimodal;
  segment.is_noise_free = metrics->is_noise_free;

  if (search_hypotheses(region, *metrics, min_edge_energy_fraction))
    decode_best_hypothesis(image, segment);
  return segment;
}

void Recognizer::decode_best_hypothesis(const image::Image& image, RecognizedSegment& segment) {
  const LineHypothesis* best = &workspace_->best;
  const TextRegion& region = segment.region;
  std::optional<RecognizerParams> cjk_params;
  const RecognizerParams& params =
      last_stage_ ? cjk_params.emplace(adapt_params_to_cjk(params_)) : params_;
  segment.is_second_stage = last_stage_ != nullptr;
  segment.is_vertical = best->is_vertical;
  segment.char_capacity = compute_char_capacity(*best, params.hypothesis);
  if (best->text_score <= 0) return;
  segment.text_score = best->text_score;

  // Decoding is slowest for non-text, which has many ambiguous characters.
  const auto char_count = static_cast<int>(count_characters(best->words));
  if (region.text_height && char_count >= params_.min_rejected_char_count &&
      best->text_score < params_.min_mean_text_score * static_cast<float>(char_count)) {
    return;
  }
  const float center_x = static_cast<float>(region.box.width()) / 2;
  segment.top = line_image().to_image_y(center_x, best->metrics.top);
  segment.baseline = line_image().to_image_y(center_x, best->metrics.baseline);
  decode_segment(model_, last_stage_, params, options_, {0, 0, image.width, image.height},
                 *workspace_, segment);
}

std::vector<RecognizedSegment> recognize_regions(const model::Model& model,
                                                 const image::Image& image,
                                                 std::span<const TextRegion> regions,
                                                 const RecognizerParams& params,
                                                 const decode::DecodeOptions& options) {
  for (size_t i = 0; i < regions.size(); ++i) validate_region(image, regions[i], i);
  Recognizer recognizer(model, params, options);
  std::vector<RecognizedSegment> segments;
  for (const TextRegion& region : regions) segments.push_back(recognizer.recognize(image, region));
  return segments;
}

}  // namespace ocrfast::recognize
