#include "pipeline/dashes.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace ocrfast::pipeline {
namespace {

/// Returns the horizontal bar that starts in `component`, if it has a dash's size and a margin.
std::optional<Box> find_bar(const image::Image& image, const Box& component, float text_height,
                            const DashParams& params) {
  const int margin = static_cast<int>(params.margin * text_height) + 1;
  const int center_y = (component.top + component.bottom) / 2;
  const int background = image.get_gray_value(component.left - margin, center_y);
  const auto is_foreground = [&](int x, int y) {
    return std::abs(image.get_gray_value(x, y) - background) > params.min_contrast;
  };
  Box bar = component;
  while (bar.left < component.right && !is_foreground(bar.left, center_y)) ++bar.left;
  bar.right = bar.left;
  while (bar.width() < params.max_width * text_height && is_foreground(bar.right, center_y))
    ++bar.right;
  const float min_width =
      std::max(params.min_width * text_height, params.min_aspect_ratio * bar.height());
  if (bar.width() < min_width || bar.right > image.width) return std::nullopt;
  for (int y = bar.top - margin; y < bar.bottom + margin; ++y) {
    const bool is_bar_row = y >= bar.top - 1 && y <= bar.bottom;
    for (int x = bar.left - margin; x < bar.right + margin; ++x) {
      const bool is_in_bar = is_bar_row && x >= bar.left - 1 && x <= bar.right;
      if (!is_in_bar && is_foreground(x, y)) return std::nullopt;
    }
  }
  return bar;
}

float compute_horizontal_gap(const RecognizedSegment& segment, const Box& box) {
  return static_cast<float>(std::max(segment.left() - box.right, box.left - segment.right()));
}

/// Dashes that follow each other closely form a rule or a leader.
std::vector<RecognizedSegment> remove_adjacent_dashes(std::vector<RecognizedSegment> dashes,
                                                      float text_height, const DashParams& params) {
  std::ranges::sort(dashes, {}, [](const RecognizedSegment& dash) {
    return std::pair(dash.words[0].box.top, dash.words[0].box.left);
  });
  const auto are_adjacent = [&](const RecognizedSegment& a, const RecognizedSegment& b) {
    return std::abs(a.top - b.top) < params.same_row_tolerance * text_height &&
           compute_horizontal_gap(a, b.words[0].box) < params.min_gap * text_height;
  };
  std::vector<RecognizedSegment> isolated;
  for (size_t i = 0; i < dashes.size(); ++i) {
    if (i > 0 && are_adjacent(dashes[i - 1], dashes[i])) continue;
    if (i + 1 < dashes.size() && are_adjacent(dashes[i], dashes[i + 1])) continue;
    isolated.push_back(dashes[i]);
  }
  return isolated;
}

}  // namespace

RecognizedSegment make_dash_segment(const Box& bar, const RecognizedSegment& neighbor,
                                    const DashParams& params) {
  const float width = static_cast<float>(bar.width()) / neighbor.text_height();
  Word word;
  word.text = width > params.min_em_dash_width   ? U"—"
              : width > params.min_en_dash_width ? U"–"
                                                 : U"-";
  word.characters = {{bar, params.confidence}};
  word.box = bar;
  word.confidence = params.confidence;
  const Box box{bar.left, neighbor.region.box.top, bar.right, neighbor.region.box.bottom};
  return {.region = {box, 0, neighbor.text_height()},
          .words = {std::move(word)},
          .top = neighbor.top,
          .baseline = neighbor.baseline,
          .text_score = params.confidence};
}

std::vector<RecognizedSegment> find_isolated_dashes(const image::Image& image,
                                                    std::span<const Box> small_components,
                                                    std::span<const RecognizedSegment> segments,
                                                    float text_height, const DashParams& params) {
  const auto select_by_top = [&](float min_top, float max_top) {
    return std::span(std::ranges::lower_bound(segments, min_top, {}, &RecognizedSegment::top),
                     std::ranges::lower_bound(segments, max_top, {}, &RecognizedSegment::top));
  };
  std::vector<RecognizedSegment> dashes;
  for (const Box& component : small_components) {
    const float y = static_cast<float>(component.top + component.bottom) / 2;
    const auto row = select_by_top(y - params.max_row_top_distance * text_height,
                                   y - params.min_row_top_distance * text_height);
    const auto is_too_close = [&](const RecognizedSegment& segment) {
      return compute_horizontal_gap(segment, component) < params.min_gap * text_height;
    };
    if (row.empty() || std::ranges::any_of(row, is_too_close)) continue;
    const std::optional<Box> bar = find_bar(image, component, text_height, params);
    if (!bar) continue;
    const auto get_gap = [&](const RecognizedSegment& segment) {
      return compute_horizontal_gap(segment, *bar);
    };
    const auto is_cell_in_column = [&](const RecognizedSegment& segment) {
      return get_gap(segment) < params.max_column_gap * text_height &&
             segment.char_capacity < params.max_cell_capacity;
    };
    const auto nearby = select_by_top(y - params.max_distance_above * text_height,
                                      y + params.max_distance_below * text_height);
    if (std::ranges::none_of(nearby, is_cell_in_column)) continue;
    dashes.push_back(make_dash_segment(*bar, *std::ranges::min_element(row, {}, get_gap), params));
  }
  return remove_adjacent_dashes(std::move(dashes), text_height, params);
}

}  // namespace ocrfast::pipeline
