#include "detect/edge_detector.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <utility>

#include "core/cancellation.h"

namespace ocrfast::detect {
namespace {

/// The components and groups of one pyramid level, in the coordinates of its deskewed edge map.
struct LevelAnalysis {
  std::vector<EdgeComponent> components;
  Grouping grouping;
  Shear shear;
  int height;  ///< Of the edge map.
};

/// Whether a component is too tall for the text and either thin or mostly empty: a rule, perhaps
/// with characters attached.
bool contains_rule(const EdgeComponent& component, float text_height, int min_length,
                   const RuleSeparationParams& params) {
  const Box& box = component.box;
  return box.height() >= min_length &&
         (box.height() > params.min_aspect_ratio * box.width() ||
          (box.width() > text_height &&
           component.get_text_area() < params.max_fill_fraction * box.width() * box.height()));
}

LevelAnalysis analyze_level(const image::Image& image, const EdgeDetectorParams& params) {
  EdgeMap edges(image, params.edge_map);
  Shear shear{edges.estimate_slope()};
  if (std::abs(shear.slope) * static_cast<float>(image.width) >
      params.max_deskew_growth * static_cast<float>(image.height)) {
    shear.slope = 0;
  }
  if (shear.slope != 0) shear.y_offset = edges.deskew(shear.slope);
  const auto analyze_components = [&](std::vector<EdgeComponent> components) -> LevelAnalysis {
    throw_if_cancelled();
    flag_table_rules(components, image, shear, params.table_rules);
    Grouping grouping = group_components(components, edges.height(), params.grouping);
    return {std::move(components), std::move(grouping), shear, edges.height()};
  };
  LevelAnalysis analysis = analyze_components(edges.find_components());

  const RuleSeparationParams& rules = params.rule_separation;
  const std::optional<float> text_height = estimate_text_height(
      analysis.grouping.groups, params.word_shape, 0.5f, rules.min_text_height_pixels);
  if (!text_height) return analysis;
  const int min_length =
      static_cast<int>(rules.min_length * *text_height) + rules.length_offset_pixels;
  const bool has_rules = std::ranges::any_of(analysis.components, [&](const EdgeComponent& each) {
    return contains_rule(each, *text_height, min_length, rules);
  });
  // Where digits touch the rules, `text_height` is the height of the cells.
  const bool has_crossings = edges.close_crossings(
      static_cast<int>(rules.min_arm_length * *text_height) + 1,
      static_cast<int>(rules.min_crossed_length * *text_height) + rules.length_offset_pixels);
  if (!has_rules && !has_crossings) return analysis;
  return analyze_components(edges.find_components_and_rules(min_length));
}

/// `segment` is in the pixels of `image` divided by `scale`.
TextRegion make_region(const ComponentGroup& segment, int scale, const image::Image& image,
                       const RegionParams& params) {
  const float height = segment.height(), padding = params.vertical_margin_pixels;
  const int side_margin = static_cast<int>(params.side_margin * height) + params.side_margin_pixels;
  const int left = std::max((segment.left - side_margin) * scale, 0);
  const int right = std::min((segment.right + side_margin) * scale, image.width);
  const float x = static_cast<float>(left) / scale;
  int top = static_cast<int>(
      std::floor((segment.get_top_at(x) - params.top_margin * height - padding) * scale));
  int bottom = static_cast<int>(
      std::ceil((segment.get_bottom_at(x) + params.bottom_margin * height + padding) * scale));
  const float y_offset = segment.slope * static_cast<float>(right - left);
  top = std::max(top, static_cast<int>(std::min(-y_offset, 0.0f)));
  bottom = std::min(bottom, image.height - static_cast<int>(std::min(y_offset, 0.0f)));
  const float slope = std::abs(y_offset) < params.min_rise_pixels * scale ? 0 : segment.slope;
  return {{left, top, right, bottom}, slope, height * scale};
}

/// `image` is level 0 of the pyramid.
Detection make_detection(const LevelAnalysis& analysis, int level, const image::Image& image,
                         const EdgeDetectorParams& params) {
  throw_if_cancelled();
  const int scale = 1 << level;
  const Shear shear = analysis.shear;
  const RegionParams& limits = params.regions;
  std::vector<ComponentGroup> segments =
      join_groups(analysis.grouping.groups, analysis.grouping.slope, image.width >> level,
                  analysis.height, params.joining, params.word_shape);
  const std::optional<float> estimate = estimate_text_height(segments, params.word_shape);
  const float text_height = estimate.value_or(0);

  Detection detection{.skew_slope = analysis.grouping.slope + shear.slope};
  if (estimate) detection.text_height = *estimate * scale;
  const float max_small_height = limits.max_small_component_height * text_height + 1;
  for (const ComponentGroup& group : analysis.grouping.groups) {
    if (shear.slope != 0 || group.height() > max_small_height) continue;
    detection.small_components.push_back({group.left * scale, static_cast<int>(group.top) * scale,
                                          group.right * scale,
                                          static_cast<int>(group.bottom) * scale});
  }
  detection.components.reserve(analysis.components.size());
  for (const EdgeComponent& component : analysis.components) {
    const Box& box = component.box;
    const int y_offset =
        static_cast<int>(shear.slope * static_cast<float>(box.left)) - shear.y_offset;
    detection.components.push_back({box.left * scale, (box.top + y_offset) * scale,
                                    box.right * scale, (box.bottom + y_offset) * scale});
  }
  for (ComponentGroup& segment : segments) {
    const float min_pixels = segment.stroke_count >= limits.min_word_stroke_count
                                 ? limits.min_word_height_pixels
                                 : limits.min_fragment_height_pixels;
    if (segment.height() < std::min(limits.min_height * text_height, min_pixels)) continue;
    const float y_offset = shear.slope * segment.center_x() - static_cast<float>(shear.y_offset);
    segment.top += y_offset, segment.bottom += y_offset, segment.slope += shear.slope;
    const TextRegion region = make_region(segment, scale, image, limits);
    if (!region.box.empty()) detection.regions.push_back(region);
  }
  return detection;
}

/// Appends to `regions` the small words of `analysis`, a finer level, that they do not cover.
void add_small_text(LevelAnalysis analysis, int level, const image::Image& image,
                    const EdgeDetectorParams& params, std::vector<TextRegion>& regions) {
  const SmallTextParams& limits = params.small_text;
  std::vector<ComponentGroup>& groups = analysis.grouping.groups;
  std::erase_if(groups,
                [&](const ComponentGroup& group) { return group.height() > limits.max_height; });
  const auto word_count = std::ranges::count_if(groups, [&](const ComponentGroup& group) {
    return group.stroke_count >= limits.min_stroke_count && group.height() > limits.min_height;
  });
  if (word_count == 0 || word_count > limits.max_word_count) return;
  const std::vector<TextRegion> large_regions = regions;
  std::vector<TextRegion> words = make_detection(analysis, level, image, params).regions;
  words.resize(std::min<size_t>(words.size(), limits.max_region_count));
  for (const TextRegion& word : words) {
    const int x = (word.box.left + word.box.right) / 2, y = (word.box.top + word.box.bottom) / 2;
    const auto covers_word = [&](const TextRegion& large) {
      return large.box.left < x && x < large.box.right &&
             std::abs(y - compute_center_y(large, x)) <
                 limits.duplicate_distance * *large.text_height;
    };
    if (*word.text_height > limits.min_height &&
        word.box.width() > limits.min_width * *word.text_height &&
        std::ranges::none_of(large_regions, covers_word)) {
      regions.push_back(word);
    }
  }
}

}  // namespace

Detection detect_from_edges(image::Pyramid& pyramid, const EdgeDetectorParams& params) {
  const ScaleParams& scale = params.scale;
  const image::Image image = pyramid[0];
  const auto get_short_side = [&](int level) {
    return std::min(image.width, image.height) >> level;
  };
  const auto can_downscale = [&](int level) {
    return get_short_side(level) >= scale.min_downscaled_side;
  };
  int level = 0;
  while ((int64_t{image.width} * image.height >> 2 * level) > scale.max_initial_pixel_count &&
         can_downscale(level)) {
    ++level;
  }

  const int initial_level = level;
  LevelAnalysis analysis = analyze_level(pyramid[level], params);
  // A level without words counts as having small text.
  const auto get_text_height = [&](float quantile) {
    return estimate_text_height(analysis.grouping.groups, params.word_shape, quantile).value_or(0);
  };
  const auto needs_finer_level = [&] {
    return level > 0 && get_text_height(scale.small_text_quantile) < scale.min_text_height;
  };
  const auto needs_coarser_level = [&] {
    return can_downscale(level) &&
           (get_text_height(scale.large_text_quantile) > scale.max_text_height ||
            get_text_height(scale.smallest_text_quantile) > scale.max_smallest_text_height);
  };
  while (needs_finer_level()) {
    analysis = analyze_level(pyramid[--level], params);
  }
  std::optional<LevelAnalysis> initial_analysis;
  while (level >= initial_level && needs_coarser_level()) {
    if (level == initial_level) initial_analysis = std::move(analysis);
    analysis = analyze_level(pyramid[++level], params);
  }

  Detection detection = make_detection(analysis, level, image, params);
  if (initial_analysis) {
    add_small_text(std::move(*initial_analysis), initial_level, image, params, detection.regions);
  }
  return detection;
}

}  // namespace ocrfast::detect
