#include "pipeline/page_state.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/parallel.h"
#include "pipeline/filtering.h"
#include "pipeline/long_regions.h"

namespace ocrfast::pipeline {

RotatedImage::RotatedImage(const image::Image& source, int turn_count)
    : quarter_turns(turn_count),
      pixels(turn_count ? image::rotate_image(source, turn_count, storage) : source),
      pyramid(pixels) {}

PageState detect_page(const ReadContext& context, const image::Image& image, int quarter_turns) {
  return run_stage(context.trace, "detect", [&] {
    RotatedImage rotated(image, quarter_turns);
    detect::Detection detection = detect::detect_regions(rotated.pyramid, context.params.detector);
    std::vector<TextRegion> regions = detection.regions;
    split_long_regions(rotated.pixels, context.params.long_regions, regions);
    return PageState{std::move(rotated), std::move(detection), std::move(regions)};
  });
}

void enqueue_regions(const ReadContext& context, PageState& state,
                     std::vector<TextRegion> regions) {
  regions = filter_covered_regions(std::move(regions), state.segments, context.params.coverage);
  split_long_regions(state.image.pixels, context.params.long_regions, regions);
  state.regions.insert(state.regions.begin() + std::ssize(state.segments), regions.begin(),
                       regions.end());
}

void run_with_recognizers(const ReadContext& context, size_t count,
                          const std::function<void(recognize::Recognizer&, size_t)>& task) {
  std::atomic<size_t> next_index = 0;
  const auto run_remaining_tasks = [&](recognize::Recognizer& recognizer) {
    for (size_t i; (i = next_index++) < count;) task(recognizer, i);
  };
  const auto thread_count = static_cast<int>(std::min<size_t>(context.thread_count, count));
  if (thread_count <= 1) return run_remaining_tasks(context.recognizer);
  run_on_threads(thread_count, [&] {
    recognize::Recognizer recognizer(context.model, context.params.recognizer,
                                     context.decode_options);
    run_remaining_tasks(recognizer);
  });
}

namespace {

/// Writes each result at once, so that cancellation loses only the regions in progress.
void fill_segments(const ReadContext& context, const image::Image& image,
                   std::span<const TextRegion> regions, recognize::SecondStageUse second_stage_use,
                   std::span<RecognizedSegment> segments) {
  run_with_recognizers(context, regions.size(), [&](recognize::Recognizer& recognizer, size_t i) {
    recognizer.set_second_stage_use(second_stage_use);
    segments[i] = recognizer.recognize(image, regions[i]);
    recognizer.set_second_stage_use(recognize::SecondStageUse::kCjkLines);
  });
}

}  // namespace

std::vector<RecognizedSegment> recognize_regions(const ReadContext& context,
                                                 const image::Image& image,
                                                 std::span<const TextRegion> regions,
                                                 recognize::SecondStageUse second_stage_use) {
  std::vector<RecognizedSegment> segments(regions.size());
  fill_segments(context, image, regions, second_stage_use, segments);
  return segments;
}

void recognize_pending_regions(const ReadContext& context, PageState& state) {
  const auto pending = std::span<const TextRegion>(state.regions).subspan(state.segments.size());
  if (pending.empty()) return;
  state.segments.resize(state.regions.size());
  run_stage(context.trace, "recognize", [&] {
    fill_segments(context, state.image.pixels, pending, state.second_stage_use,
                  std::span(state.segments).last(pending.size()));
    return pending.size();
  });
}

}  // namespace ocrfast::pipeline
