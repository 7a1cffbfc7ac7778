#include "stream/crop_reading.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "core/cancellation.h"
#include "pipeline/page_recognition.h"
#include "stream/boxes.h"
#include "stream/scrolling.h"

namespace ocrfast::stream {
namespace {

Box align_crop(Box crop, const Box& bounds, const CropParams& params) {
  crop = intersect_boxes(crop, bounds);
  crop.left -= crop.left % params.x_alignment;
  crop.top -= crop.top % params.y_alignment;
  return crop;
}

/// Adds `crop` to `crops`, merged with those that it overlaps.
void add_crop(Box crop, std::vector<Box>& crops) {
  const auto absorb_crop = [&](const Box& other) {
    if (!other.overlaps(crop)) return false;
    crop.include(other);
    return true;
  };
  while (std::erase_if(crops, absorb_crop) > 0) continue;
  crops.push_back(crop);
}

/// Returns the rows of the region's text, without its margins.
Box compute_core_box(const TextRegion& region) {
  const int margin =
      std::max((region.box.height() - static_cast<int>(region.text_height.value_or(0))) / 2 - 1, 0);
  Box box = region.text_height ? expand_box(region.box, 0, -margin) : region.box;
  box.include(translate_box(box, 0, compute_right_y_offset(region)));
  return box;
}

bool is_same_region(const Box& a, const Box& b, int tolerance) {
  return std::abs(a.top - b.top) <= tolerance && std::abs(a.bottom - b.bottom) <= tolerance &&
         std::abs(a.left - b.left) <= tolerance && std::abs(a.right - b.right) <= tolerance;
}

/// Returns whether `box` is within `margin` of an edge of `crop` that is not an edge of the frame.
bool is_cut(const Box& box, int x_margin, const Box& crop, const Box& bounds) {
  return !contains_box(crop, intersect_boxes(expand_box(box, x_margin, 1), bounds));
}

/// Removes the regions and components of a crop that are outside the targets or already read.
void remove_known_text(pipeline::PageState& state, const Box& crop, std::span<const Box> targets,
                       std::span<const TextRegion> verified_regions, int tolerance) {
  const auto to_frame = [&](const Box& box) { return translate_box(box, crop.left, crop.top); };
  std::vector<Box> skipped_boxes;
  std::erase_if(state.regions, [&](const TextRegion& region) {
    const bool is_skipped = !overlaps_any(to_frame(compute_core_box(region)), targets) ||
                            std::ranges::any_of(verified_regions, [&](const TextRegion& verified) {
                              return is_same_region(verified.box, to_frame(region.box), tolerance);
                            });
    if (is_skipped) skipped_boxes.push_back(region.box);
    return is_skipped;
  });
  state.detection.regions = state.regions;
  std::erase_if(state.detection.components, [&](const Box& component) {
    return !overlaps_any(to_frame(component), targets) ||
           std::ranges::any_of(skipped_boxes,
                               [&](const Box& box) { return box.contains_center_of(component); });
  });
}

}  // namespace

CropPlan plan_crops(std::vector<Box> changed_boxes, std::span<const RecognizedSegment> segments,
                    float text_height, const Box& bounds, const CropParams& params) {
  CropPlan plan;
  const auto add_target = [&](const Box& box, float line_height) {
    plan.targets.push_back(box);
    const Box crop = expand_box(box, static_cast<int>(params.join_distance * line_height),
                                static_cast<int>(params.vertical_margin * line_height) + 2);
    if (crop.overlaps(bounds)) add_crop(align_crop(crop, bounds, params), plan.crops);
  };
  for (const Box& box : changed_boxes) {
    add_target(box, std::clamp(static_cast<float>(std::min(box.width(), box.height())) / 2,
                               text_height, params.max_line_height * text_height));
  }
  for (const RecognizedSegment& segment : segments) {
    if (segment.words.empty()) continue;
    const Box box = compute_text_box(segment);
    const auto reach = static_cast<int>(params.join_distance * segment.text_height());
    if (overlaps_any(expand_box(box, reach, 1), changed_boxes))
      add_target(box, segment.text_height());
  }
  return plan;
}

namespace {

/// Appends the boxes of the segments that a crop cuts, with margins, to `cut_boxes`.
CropReading read_planned_crops(const pipeline::ReadContext& context, const image::Image& frame,
                               const CropPlan& plan, std::span<const TextRegion> verified_regions,
                               const pipeline::PageSnapshot& page, const CropParams& params,
                               std::vector<Box>& cut_boxes) {
  const Box bounds = get_image_box(frame);
  const float max_small_height =
      params.max_small_component_height * page.detection.text_height.value_or(0) + 1;
  CropReading reading;
  for (const Box& crop : plan.crops) {
    std::optional<pipeline::PageState> state;
    try {
      state.emplace(pipeline::detect_page(context, frame.crop(crop), 0));
      state->detection.text_height = page.detection.text_height;
      state->second_stage_use = page.second_stage_use;
      for (const Box& component : state->detection.components) {
        const Box box = translate_box(component, crop.left, crop.top);
        if (static_cast<float>(box.height()) <= max_small_height && overlaps_any(box, plan.targets))
          reading.small_components.push_back(box);
      }
      remove_known_text(*state, crop, plan.targets, verified_regions, params.region_tolerance);
      pipeline::recognize_page(context, *state);
    } catch (const CancelledError&) {
      if (get_active_token()->get_reason() != CancellationReason::kDeadline) throw;
      reading.is_partial = true;
      if (!state) break;
    }
    for (RecognizedSegment& segment : state->segments) {
      if (segment.region.box.empty()) continue;  // The deadline passed before it was read.
      translate_segment(segment, crop.left, crop.top, bounds);
      const Box box =
          segment.words.empty() ? compute_core_box(segment.region) : compute_text_box(segment);
      if (!overlaps_any(box, plan.targets)) continue;
      const auto height = static_cast<int>(segment.text_height());
      if (!segment.words.empty() && is_cut(box, height, crop, bounds))
        cut_boxes.push_back(expand_box(box, params.growth_margin * height, 2 * height + 2));
      reading.segments.push_back(std::move(segment));
    }
    if (reading.is_partial) break;
  }
  return reading;
}

}  // namespace

std::optional<CropReading> read_crops(const pipeline::ReadContext& context,
                                      const image::Image& frame, CropPlan plan,
                                      std::span<const TextRegion> verified_regions,
                                      const pipeline::PageSnapshot& page,
                                      const CropParams& params) {
  for (int attempt = 0; attempt < params.max_attempt_count; ++attempt) {
    std::vector<Box> cut_boxes;
    CropReading reading =
        read_planned_crops(context, frame, plan, verified_regions, page, params, cut_boxes);
    if (cut_boxes.empty()) return reading;
    for (const Box& box : cut_boxes)
      add_crop(align_crop(box, get_image_box(frame), params), plan.crops);
  }
  return std::nullopt;
}

}  // namespace ocrfast::stream
