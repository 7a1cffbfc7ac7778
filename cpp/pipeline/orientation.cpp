#include "pipeline/orientation.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "pipeline/detected_lines.h"
#include "pipeline/page_statistics.h"

namespace ocrfast::pipeline {
namespace {

enum class Flip { kNone, kUpsideDown };

/// Rotates only the region's pixels. The boxes of the result are not in image coordinates.
RecognizedSegment recognize_upside_down(const ReadContext& context, const image::Image& image,
                                        TextRegion region) {
  const Box bounds = compute_bounding_box(region, image.height);
  const Box right_edge_rows =
      translate_box(region.box, -bounds.left, compute_right_y_offset(region) - bounds.top);
  region.box = rotate_box(right_edge_rows, bounds.width(), bounds.height(), 2);
  simd::Buffer<uint8_t> storage;
  return context.recognizer.recognize(image::rotate_image(image.crop(bounds), 2, storage), region);
}

/// Appends to `segments`, which holds the results for a prefix of `regions`.
bool probe_regions(const ReadContext& context, const image::Image& image,
                   std::span<const TextRegion> regions, Flip flip, size_t max_segment_count,
                   std::vector<RecognizedSegment>& segments) {
  const ProbeParams& params = context.params.orientation.probe;
  return run_stage(context.trace, "probe_orientation", [&] {
    while (segments.size() < std::min(regions.size(), max_segment_count)) {
      const TextRegion& region = regions[segments.size()];
      const RecognizedSegment& segment = segments.emplace_back(
          flip == Flip::kUpsideDown ? recognize_upside_down(context, image, region)
                                    : context.recognizer.recognize(image, region));
      const float min_text_score =
          std::max({params.min_text_score, params.min_fill_fraction * segment.char_capacity,
                    params.min_total_fill_fraction * sum_char_capacities(segments)});
      if (get_mean_text_score(segment) > params.min_mean_text_score &&
          segment.text_score > min_text_score)
        return true;
    }
    return false;
  });
}

float compute_fill_fraction(std::span<const RecognizedSegment> segments,
                            const OrientationParams& params) {
  return sum_text_scores(segments) /
         (sum_char_capacities(segments) + params.capacity_padding +
          params.capacity_padding_per_segment * static_cast<float>(segments.size()));
}

/// Returns the quarter turns of the probe that outscores `state`, if any.
std::optional<int> find_better_rotation(const ReadContext& context, const PageState& state) {
  const OrientationParams& params = context.params.orientation;
  float min_fill = std::max(compute_fill_fraction(state.segments, params) + params.min_fill_gain,
                            params.min_rotated_fill_fraction);
  float best_text_score = sum_text_scores(state.segments);
  std::optional<int> best_turns;
  // Returns whether the probe is the best so far and is conclusive, which ends the search.
  const auto try_rotation = [&](const image::Image& image, std::span<const TextRegion> regions,
                                Flip flip, int quarter_turns) {
    std::vector<RecognizedSegment> segments;
    const bool is_conclusive =
        probe_regions(context, image, regions, flip, params.rotated_probe_count, segments);
    const float fill = compute_fill_fraction(segments, params);
    const float text_score = sum_text_scores(segments);
    if (fill < min_fill) return false;
    if (!is_conclusive &&
        text_score < params.text_score_factor * best_text_score + params.text_score_margin)
      return false;
    if (params.min_text_score_per_segment &&
        text_score < *params.min_text_score_per_segment * static_cast<float>(segments.size()))
      return false;
    min_fill = fill, best_text_score = text_score, best_turns = quarter_turns;
    return is_conclusive;
  };

  const image::Image& image = state.image.pixels;
  if (try_rotation(image, state.regions, Flip::kUpsideDown, 2)) return best_turns;
  simd::Buffer<uint8_t> storage;
  const image::Image rotated = image::rotate_to_grayscale(image, storage);
  const PageState sideways = detect_page(context, rotated, 0);
  if (try_rotation(rotated, sideways.regions, Flip::kNone, 1)) return best_turns;
  try_rotation(rotated, sideways.regions, Flip::kUpsideDown, 3);
  return best_turns;
}

}  // namespace

PageState detect_upright_page(const ReadContext& context, const image::Image& image) {
  if (context.has_line_detector() && is_photograph(image)) {
    return {.image = RotatedImage(image, 0),
            .detection = {},
            .regions = {},
            .source = LineSource::kNetwork,
            .second_stage_use = recognize::SecondStageUse::kUncertainLines};
  }
  const OrientationParams& params = context.params.orientation;
  PageState state = detect_page(context, image, 0);
  bool is_upright =
      probe_regions(context, state.image.pixels, state.regions, Flip::kNone,
                    params.upright_probe_count, state.segments) ||
      (sum_text_scores(state.segments) > params.min_upright_text_score &&
       compute_fill_fraction(state.segments, params) > params.min_upright_fill_fraction);
  if (!is_upright && !state.regions.empty()) {
    if (const std::optional<int> quarter_turns = find_better_rotation(context, state)) {
      state = detect_page(context, image, *quarter_turns);
      is_upright = true;
    }
  }
  if (context.has_line_detector() && has_oblique_text(context, state, is_upright)) {
    state.detection = {}, state.regions.clear(), state.segments.clear();
    state.source = LineSource::kNetwork;
  }
  return state;
}

int find_dominant_rotation(const Page& page, const OrientationParams& params) {
  std::array<size_t, 4> char_counts{};
  for (const Line& line : page.lines)
    char_counts[line.rotation / 90] += count_characters(line.words);
  const auto largest = std::ranges::max_element(char_counts);
  const size_t threshold = params.dominant_char_count_factor * char_counts[page.rotation / 90] +
                           params.dominant_char_count_margin;
  return *largest > threshold ? 90 * static_cast<int>(largest - char_counts.begin())
                              : page.rotation;
}

}  // namespace ocrfast::pipeline
