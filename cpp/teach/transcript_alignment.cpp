#include "teach/transcript_alignment.h"

#include <algorithm>
#include <iterator>
#include <stdexcept>
#include <utility>

#include "core/page.h"
#include "core/scripts.h"
#include "recognize/recognizer.h"
#include "recognize/retries.h"
#include "teach/forced_alignment.h"

namespace ocrfast::teach {
namespace {

/// The possible error of a forced alignment, in frames.
constexpr float kAlignmentTolerance = 1.5f;

/// The measured metrics are preferred unless their alignment score per character is this far below
/// that of the recognizer's choice.
constexpr float kMeasuredMetricsMargin = 0.5f;

bool have_same_scale_and_polarity(const recognize::LineMetrics& a,
                                  const recognize::LineMetrics& b) {
  return a.is_light_on_dark == b.is_light_on_dark && a.top == b.top && a.baseline == b.baseline;
}

/// Returns whether over a quarter of `text` is letters that only the second stage was trained on.
bool is_second_stage_text(const model::Model& model, TextView text) {
  const auto trained = TextView(model.alphabet).substr(0, model.trained_char_count);
  const auto is_foreign = [&](char32_t character) {
    return get_script(character) < Script::kUnknown && trained.find(character) == TextView::npos;
  };
  return model.second_stage && 4 * std::ranges::count_if(text, is_foreign) > std::ssize(text);
}

}  // namespace

AlignmentResult align_transcript(const model::Model& model, const image::Image& image,
                                 std::u32string_view transcript) {
  check_transcript_length(transcript);
  const Text text = model.homoglyphs->fold_text(transcript);
  // An alignment is in image coordinates, so any encoder can supply it.
  if (is_second_stage_text(model, text)) {
    return align_transcript(model.second_stage->get().model, image, transcript);
  }
  recognize::Recognizer recognizer(model);
  const recognize::LineHypothesis* best =
      recognizer.find_best_hypothesis(image, get_full_region(image));
  if (!best) return {};
  const float frame_count = estimate_frame_count(best->metrics);
  if (frame_count > kMaxFrameCount) {
    const float aspect_ratio =
        static_cast<float>(best->metrics.right - best->metrics.left) / best->metrics.height();
    const auto max_ratio = static_cast<int>(aspect_ratio * kMaxFrameCount / frame_count);
    throw std::invalid_argument("a line may be at most " + std::to_string(max_ratio) +
                                " times as wide as its text is high, not " +
                                std::to_string(static_cast<int>(aspect_ratio)) + " times");
  }
  std::optional<ForcedAlignment> forced =
      force_align(best->lattice, best->line, model.alphabet, text);

  recognize::LineHypothesis retry;
  const auto align_with = [&](const recognize::LineMetrics& metrics, float x_scale) {
    recognize::evaluate_hypothesis(model, recognizer.params().hypothesis, recognizer.line_image(),
                                   metrics, x_scale, retry);
    return force_align(retry.lattice, retry.line, model.alphabet, text);
  };
  image::LineImage line_image;
  image::crop_line(image, get_full_region(image), line_image);
  const recognize::LineMetrics measured = *recognize::measure_line(line_image);
  if (!forced) {
    forced = align_with(best->metrics, recognize::compute_x_scale(text.size(), frame_count, {}));
    best = &retry;
  } else if (!have_same_scale_and_polarity(measured, best->metrics)) {
    // The recognizer's choice is unreliable for a typeface that it cannot read yet.
    std::optional<ForcedAlignment> alternative = align_with(measured, 1);
    const float margin = kMeasuredMetricsMargin * static_cast<float>(text.size());
    if (alternative && estimate_frame_count(retry.metrics) <= kMaxFrameCount &&
        alternative->score > forced->score - margin) {
      forced = std::move(alternative);
      best = &retry;
    }
  }

  AlignmentResult result;
  result.frames_per_char = estimate_frame_count(best->metrics) / static_cast<float>(text.size());
  if (!forced) return result;
  const auto trained = std::u32string_view(model.alphabet).substr(0, model.trained_char_count);
  result.mismatch = find_transcript_mismatch(*forced, best->lattice, best->words, trained,
                                             model.params.logit_range, text);
  result.alignment = {best->metrics, {}, kAlignmentTolerance};
  for (int frame : forced->frames) {
    result.alignment->char_centers.push_back(
        best->line.to_line_x((static_cast<float>(frame) + 0.5f) * nn::kFrameWidth));
  }
  return result;
}

std::u32string recognize_greedily(const model::Model& model, const image::Image& image) {
  recognize::Recognizer recognizer(model);
  recognize::LineHypothesis* best = recognizer.find_best_hypothesis(image, get_full_region(image));
  return best ? join_text(Page{{{std::move(best->words)}}}) : U"";
}

}  // namespace ocrfast::teach
