#include "pipeline/page_recognition.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>
#include <vector>

#include "pipeline/detected_lines.h"
#include "pipeline/page_statistics.h"
#include "pipeline/touching_lines.h"
#include "pipeline/writing_direction.h"

namespace ocrfast::pipeline {
namespace {

/// Removes the pending regions that are too small to be lines from the queue, and returns them.
std::vector<TextRegion> extract_fragments(PageState& state, const FragmentParams& params) {
  const float text_height = state.detection.text_height.value_or(0);
  const auto is_line = [&](const TextRegion& region) {
    return region.text_height.value() > params.min_line_height * text_height &&
           region.box.width() > params.min_line_width * text_height;
  };
  std::vector<TextRegion>& regions = state.regions;
  const auto first_fragment =
      std::stable_partition(regions.begin() + std::ssize(state.segments), regions.end(), is_line);
  std::vector<TextRegion> fragments(first_fragment, regions.end());
  regions.erase(first_fragment, regions.end());
  return fragments;
}

/// Small text is upscaled, so a whole row of dashes would cost more than a line of text.
bool has_blank_center(const ReadContext& context, const image::Image& image, TextRegion region) {
  const FragmentParams& params = context.params.fragments;
  const int width = static_cast<int>(params.sample_width * region.text_height.value()) + 1;
  if (region.box.width() < params.min_sampled_width_factor * width) return false;
  const int x_offset = (region.box.width() - width) / 2;
  region.box = translate_box(region.box, x_offset,
                             static_cast<int>(region.slope * static_cast<float>(x_offset)));
  region.box.right = region.box.left + width;
  const RecognizedSegment sample = run_stage(
      context.trace, "recognize", [&] { return context.recognizer.recognize(image, region); });
  return sample.text_score < params.min_sample_text_score;
}

/// Removes the fragments that are noise or rules, judging by the height of the recognized lines.
void remove_noise_fragments(const ReadContext& context, const PageState& state,
                            std::vector<TextRegion>& fragments) {
  const FragmentParams& params = context.params.fragments;
  if (sum_text_scores(state.segments) <= params.min_page_text_score) return;
  const auto text_height = estimate_text_height(state.segments, context.params.statistics);
  if (!text_height) return;
  std::erase_if(fragments, [&](const TextRegion& fragment) {
    const float height = fragment.text_height.value();
    if (height > params.max_skipped_height * *text_height) return false;
    if (fragment.box.width() < params.max_narrow_width * *text_height)
      return height < params.min_narrow_height * *text_height;
    return has_blank_center(context, state.image.pixels, fragment);
  });
}

}  // namespace

void recognize_page(const ReadContext& context, PageState& state) {
  std::vector<TextRegion> fragments = extract_fragments(state, context.params.fragments);
  recognize_pending_regions(context, state);
  revisit_foreign_page(context, state);

  remove_noise_fragments(context, state, fragments);
  enqueue_regions(context, state, std::move(fragments));
  recognize_pending_regions(context, state);

  recognize_touching_lines(context, state);
  if (context.has_line_detector()) recognize_detected_lines(context, state);
}

}  // namespace ocrfast::pipeline
