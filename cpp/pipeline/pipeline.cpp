#include "pipeline/pipeline.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "core/cancellation.h"
#include "pipeline/crop_reading.h"
#include "pipeline/long_regions.h"
#include "pipeline/orientation.h"
#include "pipeline/page_assembly.h"
#include "pipeline/page_recognition.h"
#include "pipeline/page_state.h"
#include "pipeline/page_statistics.h"
#include "pipeline/photographed_lines.h"
#include "pipeline/snapshot.h"
#include "pipeline/writing_direction.h"

namespace ocrfast::pipeline {
namespace {

/// Returns one region, or several if the image is a very long line.
std::vector<TextRegion> split_whole_image(const ReadContext& context, const image::Image& image) {
  std::vector<TextRegion> regions{{{0, 0, image.width, image.height}}};
  split_long_regions(image, context.params.long_regions, regions);
  return regions;
}

/// A very long line is left to the detector.
CropLine recognize_whole_image(const ReadContext& context, const image::Image& image,
                               std::optional<float> min_edge_energy_fraction = {}) {
  const std::vector<TextRegion> regions = split_whole_image(context, image);
  if (regions.size() > 1) return {};
  return recognize_crop(context, image, regions[0], min_edge_energy_fraction);
}

Page finish_single_line(const ReadContext& context, const image::Image& image, CropLine line) {
  if (context.has_line_detector()) refine_photographed_line(context, image, line);
  if (context.trace) context.trace->segments = {line.segment};
  return build_crop_page(context, RotatedImage(image, 0),
                         read_remaining_text(context, image, std::move(line)));
}

/// Nothing cancels this, so that the work that precedes it is not lost.
Page build_final_page(const ReadContext& context, std::optional<PageState>& state) {
  const CancellationScope uncancellable(nullptr);
  if (context.snapshot) *context.snapshot = take_snapshot(*state);
  return build_page(context, *std::exchange(state, std::nullopt));
}

Page finish_page(const ReadContext& context, std::optional<PageState>& progress) {
  PageState& state = *progress;
  if (context.snapshot) context.snapshot->reset();  // That of an earlier rotation.
  if (context.trace) {
    context.trace->quarter_turns = state.image.quarter_turns;
    context.trace->detected_regions = state.detection.regions;
    context.trace->segments = state.segments;
  }
  return build_final_page(context, progress);
}

bool has_single_line_size(const image::Image& image, const SingleLineParams& params) {
  return image.height <= std::clamp(image.width / params.min_wide_image_aspect_ratio,
                                    params.max_field_height, params.max_wide_image_height);
}

bool fills_image(const RecognizedSegment& segment, const SingleLineParams& params) {
  return segment.text_score >
         std::max(params.min_fill_fraction * (segment.char_capacity - params.capacity_margin),
                  params.min_text_score);
}

/// The detector can miss a line that fills the image, such as one large character or text on a
/// texture.
bool may_have_missed_line(const PageState& state, const SingleLineParams& params) {
  const float text_score = sum_text_scores(state.segments);
  return state.regions.size() < params.max_retry_region_count &&
         text_score < params.max_retry_text_score &&
         text_score < params.max_retry_fill_fraction * sum_char_capacities(state.segments) +
                          params.retry_text_score_margin;
}

Page read_single_line(const ReadContext& context, const image::Image& image) {
  const std::vector<TextRegion> regions = split_whole_image(context, image);
  if (regions.size() > 1) {
    std::vector<SegmentRow> rows{recognize_regions(context, image, regions)};
    std::erase_if(rows[0], [](const RecognizedSegment& segment) { return segment.words.empty(); });
    return build_crop_page(context, RotatedImage(image, 0), std::move(rows));
  }
  CropLine row = recognize_crop(context, image, regions[0]);
  if (std::optional<Page> column = read_single_column(context, image, row.segment)) return *column;
  return finish_single_line(context, image, std::move(row));
}

/// `progress` holds the page in progress, for the caller to complete at a deadline.
Page read_any_layout(const ReadContext& context, const image::Image& image,
                     std::optional<PageState>& progress) {
  const SingleLineParams& params = context.params.single_line;
  CropLine line;
  const RecognizedSegment& whole_image = line.segment;
  if (has_single_line_size(image, params)) {
    const bool is_field = image.height <= params.max_field_height;
    line = recognize_whole_image(context, image,
                                 is_field ? params.min_field_edge_energy_fraction
                                          : params.min_wide_image_edge_energy_fraction);
    if (fills_image(whole_image, params) &&
        (is_field || get_mean_text_score(whole_image) > params.min_wide_image_mean_text_score))
      return finish_single_line(context, image, std::move(line));
  }

  PageState& state = progress.emplace(detect_upright_page(context, image));
  select_writing_direction(context, image, state);
  recognize_page(context, state);

  const bool was_encoded = whole_image.char_capacity != 0;
  if (!was_encoded && may_have_missed_line(state, params))
    line = recognize_whole_image(context, image);
  if (whole_image.text_score > sum_text_scores(state.segments) &&
      whole_image.text_score > params.min_replacement_fill_fraction * whole_image.char_capacity)
    return finish_single_line(context, image, std::move(line));

  Page page = finish_page(context, progress);
  // An upright heading above a sideways table scores well enough to end the orientation search.
  const int rotation = find_dominant_rotation(page, context.params.orientation);
  if (rotation == page.rotation) return page;
  recognize_page(context, progress.emplace(detect_page(context, image, rotation / 90)));
  return finish_page(context, progress);
}

Page build_partial_page(const ReadContext& context, std::optional<PageState>& progress) {
  Page page;
  if (progress) {
    std::erase_if(progress->segments,
                  [](const RecognizedSegment& segment) { return segment.region.box.empty(); });
    page = build_final_page(context, progress);
  }
  page.is_partial = true;
  return page;
}

}  // namespace

Page read_page(const model::Model& model, const image::Image& image, const ReadOptions& options) {
  const PipelineParams& params = get_pipeline_params(model.params.text_kind);
  recognize::Recognizer recognizer(model, params.recognizer, options.decode_options);
  const ReadContext context{
      model,         params,          options.decode_options, recognizer, options.thread_count,
      options.trace, options.snapshot};
  simd::Buffer<uint8_t> storage;
  std::optional<PageState> progress;
  const auto read_image = [&](const image::Image& pixels) {
    return options.single_line ? read_single_line(context, pixels)
                               : read_any_layout(context, pixels, progress);
  };
  try {
    Page page = read_image(image);
    if (!params.combs) return page;
    const std::vector<Box> separators = find_comb_separators(image, page, *params.combs);
    if (separators.empty()) return page;
    page = read_image(erase_separators(image, separators, storage));
    if (options.snapshot) options.snapshot->reset();  // It describes other pixels than `image`.
    return page;
  } catch (const CancelledError&) {
    // An interrupt overrides the deadline that another thread may have reported.
    if (get_active_token()->get_reason() != CancellationReason::kDeadline) throw;
    return build_partial_page(context, progress);
  }
}

}  // namespace ocrfast::pipeline
