#include "pipeline/touching_lines.h"

#include <algorithm>
#include <iterator>
#include <span>
#include <vector>

#include "image/line_image.h"

namespace ocrfast::pipeline {
namespace {

std::vector<TextRegion> detect_touching_lines(const PageState& state,
                                              const TouchingLinesParams& params) {
  image::LineImage line_image;
  std::vector<TextRegion> regions;
  for (const RecognizedSegment& segment : state.segments) {
    const float height = segment.region.text_height.value();
    const bool is_complete = segment.text_score > params.min_fill_fraction * segment.char_capacity +
                                                      params.text_score_margin &&
                             segment.text_height() > params.min_height_fraction * height;
    const float min_width = segment.is_noise_free ? params.min_noise_free_width : params.min_width;
    if (height < params.min_text_height || is_complete ||
        segment.region.box.width() < min_width * height)
      continue;
    image::crop_line(state.image.pixels, segment.region, line_image);
    std::ranges::copy(detect::split_touching_lines(line_image, params.detector),
                      std::back_inserter(regions));
  }
  return regions;
}

}  // namespace

void recognize_touching_lines(const ReadContext& context, PageState& state,
                              const TouchingLinesParams& params) {
  const size_t first_index = state.segments.size();
  const auto detect = [&] { return detect_touching_lines(state, params); };
  enqueue_regions(context, state, run_stage(context.trace, "detect_touching_lines", detect));
  recognize_pending_regions(context, state);
  for (RecognizedSegment& segment : std::span(state.segments).subspan(first_index)) {
    if (get_mean_text_score(segment) < params.min_mean_text_score)
      segment.words.clear(), segment.text_score = 0;
  }
}

}  // namespace ocrfast::pipeline
