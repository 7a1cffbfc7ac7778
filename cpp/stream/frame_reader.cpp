#include "stream/frame_reader.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <tuple>
#include <utility>
#include <vector>

#include "core/cancellation.h"
#include "pipeline/oriented_layout.h"
#include "pipeline/page_assembly.h"
#include "pipeline/page_state.h"
#include "pipeline/page_statistics.h"
#include "pipeline/snapshot.h"
#include "stream/boxes.h"
#include "stream/change_detection.h"
#include "stream/crop_reading.h"
#include "stream/scrolling.h"
#include "stream/segment_merging.h"

namespace ocrfast::stream {
namespace {

constexpr StreamParams kParams{};

/// A page with more lines keeps its snapshot, whatever the noise, so it is not stored.
constexpr size_t kMaxStoredLineCount = 4;

/// The arguments of one call.
struct FrameRequest {
  const pipeline::ReadContext& context;
  const pipeline::ReadOptions& options;
  const image::Image& frame;
  pipeline::RotatedImage& upright;  ///< `frame` at the rotation of the last page.
};

/// Removes the segments without words, and returns them.
std::vector<RecognizedSegment> extract_blank_segments(std::vector<RecognizedSegment>& segments) {
  const auto blanks = std::ranges::stable_partition(
      segments, [](const RecognizedSegment& segment) { return !segment.words.empty(); });
  std::vector<RecognizedSegment> result(std::make_move_iterator(blanks.begin()),
                                        std::make_move_iterator(blanks.end()));
  segments.erase(blanks.begin(), blanks.end());
  return result;
}

template <class Item>
void append_items(std::vector<Item>& items, std::vector<Item> others) {
  std::ranges::move(others, std::back_inserter(items));
}

double compute_area_fraction(std::span<const Box> boxes, const image::Image& frame) {
  double area = 0;
  for (const Box& box : boxes) area += static_cast<double>(box.width()) * box.height();
  return area / frame.width / frame.height;
}

}  // namespace

class FrameReader::State {
 public:
  explicit State(const image::Image& frame) : format_(get_format(frame)) {}

  bool has_format_of(const image::Image& frame) const { return format_ == get_format(frame); }

  std::optional<Page> read(const model::Model& model, const image::Image& frame,
                           const pipeline::ReadOptions& options) {
    std::vector<uint8_t> strips = hashes_.update(frame);
    if (strips.empty() && unread_boxes_.empty()) return std::nullopt;

    const pipeline::PipelineParams& params = pipeline::get_pipeline_params(model.params.text_kind);
    recognize::Recognizer recognizer(model, params.recognizer, options.decode_options);
    const pipeline::ReadContext context{model, params, options.decode_options, recognizer,
                                        options.thread_count};
    pipeline::RotatedImage upright(frame, get_quarter_turns());
    const FrameRequest request{context, options, frame, upright};
    if (!reference_.get_image().data) return read_whole_frame(request, nullptr);

    if (upright.quarter_turns != 0) strips.clear();  // They are rows of the unrotated frame.
    const FrameDifference difference(reference_.get_image(), upright.pixels, strips,
                                     kParams.changes);
    if (!difference.has_changes() && unread_boxes_.empty()) return std::nullopt;
    has_scrolled_ = is_page_stale_ = false;
    if (!snapshot_ || !update_snapshot(request, difference))
      return read_whole_frame(request, &difference);
    if (!is_page_stale_) return std::nullopt;
    return build_page(request);
  }

 private:
  using Format = std::tuple<int, int, int>;
  static Format get_format(const image::Image& frame) {
    return {frame.width, frame.height, frame.step};
  }

  int get_quarter_turns() const { return snapshot_ ? snapshot_->quarter_turns : 0; }

  MergeContext make_merge_context(const FrameRequest& request,
                                  const FrameDifference& difference) const {
    return {difference, kParams, has_scrolled_, !unread_boxes_.empty(),
            request.options.decode_options.is_constrained()};
  }

  Page store_page(Page page) {
    const bool is_stored = !snapshot_ || page.lines.size() <= kMaxStoredLineCount;
    page_ = is_stored ? std::optional(page) : std::nullopt;
    return page;
  }

  Page build_page(const FrameRequest& request) {
    const CancellationScope uncancellable(nullptr);
    pipeline::PageState state{std::move(request.upright),
                              snapshot_->detection,
                              {},
                              snapshot_->segments,
                              snapshot_->source};
    pipeline::ReadContext context = request.context;
    context.snapshot = &snapshot_;
    Page page = pipeline::build_page(context, std::move(state));
    page.is_partial = !unread_boxes_.empty();
    return store_page(std::move(page));
  }

  /// Runs `read_page`. If `difference` is given, unchanged text keeps its reading.
  std::optional<Page> read_whole_frame(const FrameRequest& request,
                                       const FrameDifference* difference) {
    std::optional<pipeline::PageSnapshot> snapshot;
    pipeline::ReadOptions options = request.options;
    options.snapshot = &snapshot;
    Page page = pipeline::read_page(request.context.model, request.frame, options);
    if (snapshot && page.is_partial)
      std::erase_if(snapshot->segments, [](const RecognizedSegment& s) { return s.words.empty(); });
    const int old_turns = get_quarter_turns(), new_turns = snapshot ? snapshot->quarter_turns : 0;
    const bool is_partial = page.is_partial;

    std::optional<Page> result;
    MergeOutcome outcome;
    if (difference && snapshot_ && snapshot && old_turns == new_turns) {
      std::vector<RecognizedSegment> blanks = extract_blank_segments(snapshot->segments);
      std::vector<RecognizedSegment> segments = std::move(snapshot_->segments);
      extract_blank_segments(segments);
      outcome = merge_segments(make_merge_context(request, *difference), segments,
                               std::move(snapshot->segments));
      append_items(segments, std::move(blanks));
      snapshot->segments = std::move(segments);
      snapshot_ = std::move(snapshot);
      set_unread_frame(is_partial, request.upright.pixels);
      reference_.update(*difference, outcome.frozen_boxes);
      return outcome.differs_from_new ? build_page(request) : store_page(std::move(page));
    }
    if (difference && page_ && old_turns == 0 && !is_partial && !is_page_stale_) {
      outcome = merge_pages(make_merge_context(request, *difference), *page_, std::move(page));
      if (!outcome.differs_from_known) {
        reference_.update(*difference, outcome.frozen_boxes);
        return std::nullopt;
      }
      page = std::move(*page_);
    }
    snapshot_ = std::move(snapshot);
    if (difference && old_turns == new_turns) {
      reference_.update(*difference, outcome.frozen_boxes);
    } else {
      reference_.assign(pipeline::RotatedImage(request.frame, new_turns).pixels);
    }
    set_unread_frame(is_partial, reference_.get_image());
    return store_page(std::move(page));
  }

  void set_unread_frame(bool is_partial, const image::Image& upright) {
    unread_boxes_.assign(is_partial ? 1 : 0, get_image_box(upright));
  }

  bool has_enough_text() const {
    return pipeline::sum_text_scores(snapshot_->segments) > kParams.crops.min_page_text_score;
  }

  /// Moves the text that has scrolled. Returns the boxes that must be read, unless there are too
  /// many.
  std::optional<std::vector<Box>> find_changed_boxes(const FrameDifference& difference) {
    const size_t max_count = kParams.crops.max_changed_box_count;
    const auto offset = find_scroll_offset(difference, snapshot_->segments, kParams);
    if (!offset) return difference.get_changed_tiles().list_boxes(max_count);
    has_scrolled_ = is_page_stale_ = true;
    std::vector<Box> stale_boxes = apply_scroll(difference, *offset, kParams.extent, *snapshot_);
    if (!unread_boxes_.empty()) set_unread_frame(true, difference.get_frame());
    auto boxes = difference.find_unexplained_tiles(offset->x, offset->y).list_boxes(max_count);
    if (boxes) append_items(*boxes, std::move(stale_boxes));
    return boxes;
  }

  /// Returns the crops to read, or nothing if the whole frame must be read.
  std::optional<CropPlan> plan_update(const FrameRequest& request,
                                      const FrameDifference& difference) {
    const auto touches_change = [&](const RecognizedSegment& segment) {
      if (!pipeline::is_oblique_segment(segment)) return false;
      const int margin = 2 * static_cast<int>(segment.text_height());
      return difference.get_changed_tiles().overlaps(
          expand_box(compute_text_box(segment), margin, margin));
    };
    const auto text_height =
        pipeline::estimate_text_height(snapshot_->segments, request.context.params.statistics);
    if (snapshot_->source != pipeline::LineSource::kEdges || !text_height || !has_enough_text() ||
        std::ranges::any_of(snapshot_->segments, touches_change))
      return std::nullopt;
    std::optional<std::vector<Box>> boxes = find_changed_boxes(difference);
    if (!boxes) return std::nullopt;
    const image::Image& frame = difference.get_frame();
    const auto is_small = [&](std::span<const Box> parts) {
      return compute_area_fraction(parts, frame) <= kParams.crops.max_area_fraction;
    };
    if (!is_small(*boxes)) return std::nullopt;
    std::ranges::copy(unread_boxes_, std::back_inserter(*boxes));
    CropPlan plan = plan_crops(std::move(*boxes), snapshot_->segments, *text_height,
                               get_image_box(frame), kParams.crops);
    // Crops skip the known text, so only they can finish what a timeout left unread.
    if (!is_small(plan.crops) && unread_boxes_.empty() && !has_scrolled_) return std::nullopt;
    return plan;
  }

  /// Rereads the changed parts. Returns false if the whole frame must be read instead.
  bool update_snapshot(const FrameRequest& request, const FrameDifference& difference) {
    const std::optional<CropPlan> plan = plan_update(request, difference);
    if (!plan) return false;
    std::vector<RecognizedSegment>& segments = snapshot_->segments;
    std::vector<TextRegion> verified_regions;
    std::erase_if(segments, [&](const RecognizedSegment& segment) {
      const Box extent = compute_extent(segment, kParams.extent);
      if (!overlaps_any(extent, plan->crops)) return false;
      const bool is_verified = has_scrolled_ || difference.is_unchanged(extent);
      if (is_verified) verified_regions.push_back(segment.region);
      return !is_verified && segment.words.empty();
    });
    const image::Image& frame = difference.get_frame();
    std::optional<CropReading> reading =
        read_crops(request.context, frame, *plan, verified_regions, *snapshot_, kParams.crops);
    // A crop may hold only part of a line in another direction.
    if (!reading || std::ranges::any_of(reading->segments, pipeline::is_oblique_segment))
      return false;

    std::vector<RecognizedSegment> blanks = extract_blank_segments(segments);
    std::erase_if(blanks, [&](const RecognizedSegment& blank) {
      return std::ranges::any_of(reading->segments, [&](const RecognizedSegment& segment) {
        return segment.region.box.contains_center_of(blank.region.box);
      });
    });
    append_items(blanks, extract_blank_segments(reading->segments));
    const MergeOutcome outcome = merge_segments(make_merge_context(request, difference), segments,
                                                std::move(reading->segments));
    append_items(segments, std::move(blanks));
    is_page_stale_ |= outcome.differs_from_known || !unread_boxes_.empty() || reading->is_partial;
    update_small_components(*plan, std::move(reading->small_components));
    invalidate_rules(*plan);

    const auto may_hold_text = [&](const Box& box) {
      const Box inside = intersect_boxes(box, get_image_box(frame));
      return !inside.empty() &&
             measure_contrast(frame, inside) >
                 std::max(kParams.crops.min_lost_text_contrast, difference.get_noise_threshold());
    };
    if (!reading->is_partial &&
        (!has_enough_text() || std::ranges::any_of(outcome.lost_boxes, may_hold_text)))
      return false;
    unread_boxes_ = reading->is_partial ? plan->crops : std::vector<Box>();
    reference_.update(difference, outcome.frozen_boxes);
    return true;
  }

  /// Tracing the rules costs more than reading a field, so a change within text does not repeat it.
  void invalidate_rules(const CropPlan& plan) {
    if (!snapshot_->rules) return;
    const auto is_within_text = [&](const Box& box) {
      return std::ranges::any_of(snapshot_->segments, [&](const RecognizedSegment& segment) {
        if (segment.words.empty() || !segment.region.box.overlaps(box)) return false;
        const Box extent = compute_extent(segment, kParams.extent);
        return contains_box(expand_box(extent, 2 * simd::kChangeTileWidth, simd::kChangeTileHeight),
                            box);
      });
    };
    if (!has_scrolled_ && std::ranges::all_of(plan.targets, is_within_text)) return;
    snapshot_->rules.reset();
    is_page_stale_ = true;
  }

  void update_small_components(const CropPlan& plan, std::vector<Box> new_components) {
    std::vector<Box>& components = snapshot_->detection.small_components;
    const size_t removed_count =
        std::erase_if(components, [&](const Box& box) { return overlaps_any(box, plan.targets); });
    is_page_stale_ |= removed_count > 0 || !new_components.empty();
    append_items(components, std::move(new_components));
  }

  Format format_;
  StripHashes hashes_;
  ReferenceFrame reference_;                        ///< At the rotation of `snapshot_`.
  std::optional<pipeline::PageSnapshot> snapshot_;  ///< Absent if the frame was read as one line.
  std::optional<Page> page_;                        ///< See `kMaxStoredLineCount`.
  std::vector<Box> unread_boxes_;                   ///< Left over by a timeout.
  /// What the current call has done to `snapshot_`.
  bool has_scrolled_ = false, is_page_stale_ = false;
};

FrameReader::FrameReader() = default;
FrameReader::~FrameReader() = default;

std::optional<Page> FrameReader::read(const model::Model& model, const image::Image& frame,
                                      const pipeline::ReadOptions& options) {
  // An exception leaves no state, so the next call reads its whole frame.
  std::unique_ptr<State> state = std::move(state_);
  if (!state || !state->has_format_of(frame)) state = std::make_unique<State>(frame);
  std::optional<Page> page = state->read(model, frame, options);
  state_ = std::move(state);
  return page;
}

}  // namespace ocrfast::stream
