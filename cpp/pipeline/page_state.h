// The intermediate results for one image at one rotation, and the calls that extend them.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/segment.h"
#include "decode/options.h"
#include "detect/detector.h"
#include "detect/line_linking.h"
#include "image/image.h"
#include "image/pyramid.h"
#include "model/model.h"
#include "pipeline/params.h"
#include "pipeline/trace.h"
#include "recognize/recognizer.h"

namespace ocrfast::pipeline {

struct PageSnapshot;

/// The inputs that are the same for every step of one `read_page` call.
struct ReadContext {
  const model::Model& model;
  const PipelineParams& params;
  const decode::DecodeOptions& decode_options;
  recognize::Recognizer& recognizer;  ///< That of the calling thread.
  int thread_count = 1;
  Trace* trace = nullptr;                           ///< Null unless the call is traced.
  std::optional<PageSnapshot>* snapshot = nullptr;  ///< See `ReadOptions`.

  bool has_line_detector() const { return params.uses_line_detector && model.detector; }
};

/// An image after a clockwise rotation. Without rotation it views the caller's pixels.
struct RotatedImage {
  RotatedImage(const image::Image& source, int turn_count);
  RotatedImage(RotatedImage&&) = default;
  RotatedImage& operator=(RotatedImage&&) = default;

  int quarter_turns;  ///< 0 to 3.
  simd::Buffer<uint8_t> storage;
  image::Image pixels;
  image::Pyramid pyramid;
};

enum class LineSource : uint8_t {
  kEdges,    ///< The edge detector, and the network only where that leaves components unexplained.
  kNetwork,  ///< The network alone. `detection` is then empty.
};

struct PageState {
  RotatedImage image;
  detect::Detection detection;  ///< The result of the first detection.
  /// The queue of regions: `segments[i]` is the result for `regions[i]`, and the rest are pending.
  std::vector<TextRegion> regions;
  std::vector<RecognizedSegment> segments{};
  LineSource source = LineSource::kEdges;
  std::optional<std::vector<detect::DetectedLine>> detected_lines{};  ///< Cached on first use.
  recognize::SecondStageUse second_stage_use = recognize::SecondStageUse::kCjkLines;
};

/// Rotates the image and detects its regions, all of which are then pending.
PageState detect_page(const ReadContext& context, const image::Image& image, int quarter_turns);

/// Inserts `regions` before the other pending ones, except those that a segment already covers.
void enqueue_regions(const ReadContext& context, PageState& state, std::vector<TextRegion> regions);

/// Calls `task(recognizer, index)` for each index below `count`, on up to `context.thread_count`
/// threads, each with its own recognizer.
void run_with_recognizers(const ReadContext& context, size_t count,
                          const std::function<void(recognize::Recognizer&, size_t)>& task);

/// Returns one segment per region, using up to `context.thread_count` threads.
std::vector<RecognizedSegment> recognize_regions(
    const ReadContext& context, const image::Image& image, std::span<const TextRegion> regions,
    recognize::SecondStageUse second_stage_use = recognize::SecondStageUse::kCjkLines);

/// Appends the segments of all pending regions to `state.segments`. If it is cancelled, those that
/// it did not reach have an empty region.
void recognize_pending_regions(const ReadContext& context, PageState& state);

}  // namespace ocrfast::pipeline
