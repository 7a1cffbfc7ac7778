#include "stream/scrolling.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/translation.h"
#include "recognize/word_decoding.h"
#include "stream/boxes.h"

namespace ocrfast::stream {
namespace {

/// Returns a run of pixels through the middle of the segment's widest word.
Box select_probe(const RecognizedSegment& segment, const Box& extent, int width) {
  const Box& box =
      std::ranges::max_element(segment.words, {}, [](const Word& w) { return w.box.width(); })->box;
  const int y = (box.top + box.bottom) / 2;
  return intersect_boxes({box.left, y, box.left + width, y + 1}, extent);
}

std::optional<ScrollOffset> search_segment(const FrameDifference& difference,
                                           const RecognizedSegment& segment,
                                           const StreamParams& params) {
  const image::Image &reference = difference.get_reference(), &frame = difference.get_frame();
  const Box bounds = get_image_box(frame), extent = compute_extent(segment, params.extent);
  const Box probe =
      select_probe(segment, intersect_boxes(extent, bounds), params.scroll.probe_width);
  if (probe.empty()) return std::nullopt;
  const int tolerance =
      std::max(difference.get_noise_threshold(),
               measure_contrast(reference, probe) / params.changes.contrast_divisor);
  const uint8_t* expected = reference.crop(probe).data;
  const auto matches_probe = [&](ScrollOffset offset) {
    const Box moved = translate_box(probe, offset.x, offset.y);
    return contains_box(bounds, moved) &&
           std::equal(expected, expected + probe.width() * frame.step, frame.crop(moved).data,
                      [&](int a, int b) { return std::abs(a - b) <= tolerance; });
  };
  int remaining_count = params.scroll.max_verified_count;
  for (int distance = 1; distance < std::max(frame.width, frame.height); ++distance) {
    for (const ScrollOffset offset :
         {ScrollOffset{0, -distance}, {0, distance}, {-distance, 0}, {distance, 0}}) {
      if (!matches_probe(offset)) continue;
      if (difference.has_moved(extent, offset.x, offset.y)) return offset;
      if (--remaining_count == 0) return std::nullopt;
    }
  }
  return std::nullopt;
}

/// Keeps the unchanged `items`, and adds those that moved. Both can hold for one item, if the
/// frame repeats a line. Calls `on_removed` for the others.
template <class Item, class GetExtent, class Translate, class OnRemoved>
void move_items(const FrameDifference& difference, ScrollOffset offset, std::vector<Item>& items,
                GetExtent get_extent, Translate translate, OnRemoved on_removed) {
  std::vector<Item> kept;
  for (Item& item : items) {
    const Box extent = get_extent(item);
    const bool is_unchanged = difference.is_unchanged(extent);
    // An unchanged destination already has its own item.
    const Box destination = translate_box(extent, offset.x, offset.y);
    const bool has_moved = difference.has_moved(extent, offset.x, offset.y);
    if (is_unchanged) kept.push_back(item);
    if (has_moved && !difference.is_unchanged(destination)) {
      translate(kept.emplace_back(std::move(item)));
    } else if (!has_moved && !is_unchanged) {
      on_removed(item);
    }
  }
  items = std::move(kept);
}

}  // namespace

std::optional<ScrollOffset> find_scroll_offset(const FrameDifference& difference,
                                               std::span<const RecognizedSegment> segments,
                                               const StreamParams& params) {
  std::vector<const RecognizedSegment*> changed;
  for (const RecognizedSegment& segment : segments) {
    if (!segment.words.empty() && !difference.is_unchanged(compute_text_box(segment)))
      changed.push_back(&segment);
  }
  if (changed.size() < params.scroll.min_segment_count) return std::nullopt;
  // One probe per horizontal band, the middle one first: text at either end may have left the view.
  std::ranges::stable_sort(changed, {}, &RecognizedSegment::top);
  const size_t band_count = std::min(params.scroll.max_probe_count, changed.size());
  for (size_t i = 0; i < band_count; ++i) {
    const size_t band = (band_count / 2 + i) % band_count;
    const RecognizedSegment* best =
        *std::ranges::max_element(changed.begin() + band * changed.size() / band_count,
                                  changed.begin() + (band + 1) * changed.size() / band_count, {},
                                  &RecognizedSegment::text_score);
    if (const auto offset = search_segment(difference, *best, params)) return offset;
  }
  return std::nullopt;
}

std::vector<Box> apply_scroll(const FrameDifference& difference, ScrollOffset offset,
                              const ExtentParams& params, pipeline::PageSnapshot& snapshot) {
  const Box bounds = get_image_box(difference.get_frame());
  std::vector<Box> stale_boxes;
  move_items(
      difference, offset, snapshot.segments,
      [&](const RecognizedSegment& segment) { return compute_extent(segment, params); },
      [&](RecognizedSegment& segment) { translate_segment(segment, offset.x, offset.y, bounds); },
      [&](const RecognizedSegment& segment) {
        if (segment.words.empty()) return;
        const Box box = compute_text_box(segment);
        for (const Box& position : {box, translate_box(box, offset.x, offset.y)}) {
          if (position.overlaps(bounds)) stale_boxes.push_back(intersect_boxes(position, bounds));
        }
      });
  move_items(
      difference, offset, snapshot.detection.small_components,
      [](const Box& box) { return expand_box(box, 1, 1); },
      [&](Box& box) { box = translate_box(box, offset.x, offset.y); }, [](const Box&) {});
  return stale_boxes;
}

void translate_segment(RecognizedSegment& segment, int x_offset, int y_offset,
                       const Box& image_bounds) {
  segment.region.box = translate_box(segment.region.box, x_offset, y_offset);
  segment.top += static_cast<float>(y_offset);
  segment.baseline += static_cast<float>(y_offset);
  translate_words(segment.words, x_offset, y_offset);
  recognize::translate_deferred_state(segment, x_offset, y_offset, image_bounds);
}

}  // namespace ocrfast::stream
