#include "pipeline/oriented_layout.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <utility>

#include "core/directions.h"
#include "core/line_path.h"
#include "layout/reading_order.h"
#include "layout/text_properties.h"
#include "pipeline/orientation.h"

namespace ocrfast::pipeline {
namespace {

struct OrientedLayoutParams {
  float min_group_cosine = 0.9f;  ///< Of the angle between lines that are laid out together.
  float max_skew_slope = 0.1f;    ///< A steeper page is laid out in its own frame.
  float min_polygon_rise = 2;     ///< In pixels, between the ends of a segment.
};
constexpr OrientedLayoutParams kOrientedLayout;

Point find_segment_direction(std::span<const RecognizedSegment> segments) {
  std::vector<WeightedDirection> directions;
  for (const RecognizedSegment& segment : segments)
    directions.push_back({compute_direction(segment.words), std::max(segment.text_score, 0.1f)});
  return find_dominant_direction(directions, kOrientedLayout.min_group_cosine);
}

/// Removes and returns the segments that run in `direction`.
std::vector<RecognizedSegment> extract_group(std::vector<RecognizedSegment>& segments,
                                             Point direction) {
  const auto members =
      std::ranges::stable_partition(segments, [&](const RecognizedSegment& segment) {
        return compute_dot_product(compute_direction(segment.words), direction) <
               kOrientedLayout.min_group_cosine;
      });
  std::vector group(std::make_move_iterator(members.begin()),
                    std::make_move_iterator(members.end()));
  segments.erase(members.begin(), members.end());
  return group;
}

layout::LayoutBox project_segment(const RecognizedSegment& segment, Point axis) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  layout::LayoutBox box{.left = kInfinity, .top = 0, .right = -kInfinity, .baseline = 0};
  Point center;
  const auto corner_count = static_cast<float>(4 * segment.words.size());
  for (const Word& word : segment.words) {
    box.word_count += layout::count_prose_words(word.text);
    for (const Point& corner : *word.polygon) {
      const Point point = project_vector(corner, axis);
      box.left = std::min(box.left, point.x), box.right = std::max(box.right, point.x);
      center = {center.x + point.x / corner_count, center.y + point.y / corner_count};
    }
  }
  const Point direction = project_vector(compute_direction(segment.words), axis);
  box.slope = direction.y / direction.x;
  box.top = center.y + box.slope * (box.center_x() - center.x) - segment.text_height() / 2;
  box.baseline = box.top + segment.text_height();
  return box;
}

}  // namespace

Point compute_direction(std::span<const Word> words) {
  Point sum;
  for (const Word& word : words) {
    const Point top = subtract_points((*word.polygon)[1], (*word.polygon)[0]);
    const Point bottom = subtract_points((*word.polygon)[2], (*word.polygon)[3]);
    sum = {sum.x + top.x + bottom.x, sum.y + top.y + bottom.y};
  }
  return normalize_vector(sum);
}

bool is_oblique_segment(const RecognizedSegment& segment) {
  return !segment.words.empty() && segment.words.front().polygon &&
         compute_direction(segment.words).x < kOrientedLayout.min_group_cosine;
}

OrientedSegments extract_oriented_segments(std::vector<RecognizedSegment>& segments,
                                           float skew_slope) {
  OrientedSegments result{{}, {}, normalize_vector({1, skew_slope}), skew_slope};
  const auto detected =
      std::ranges::stable_partition(segments, [](const RecognizedSegment& segment) {
        return segment.words.empty() || !segment.words.front().polygon;
      });
  if (detected.empty()) return result;
  std::ranges::move(detected, std::back_inserter(result.oblique));
  segments.erase(detected.begin(), detected.end());
  if (std::ranges::all_of(segments,
                          [](const RecognizedSegment& segment) { return segment.words.empty(); })) {
    const Point direction = result.page_direction = find_segment_direction(result.oblique);
    result.is_page_oblique = std::abs(direction.y) > kOrientedLayout.max_skew_slope * direction.x;
    result.skew_slope =
        find_upright_turns(direction) % 2 ? -direction.x / direction.y : direction.y / direction.x;
  }
  if (!result.is_page_oblique)
    result.horizontal = extract_group(result.oblique, result.page_direction);
  return result;
}

void append_oblique_lines(OrientedSegments& oriented, std::vector<RecognizedSegment>& segments,
                          std::vector<layout::LayoutLine>& lines) {
  std::vector<std::vector<layout::LayoutLine>> other_blocks;
  const auto append_block = [&](std::vector<layout::LayoutLine>& block) {
    const int block_index = lines.empty() ? 0 : lines.back().block_index + 1;
    for (layout::LayoutLine& line : block)
      lines.push_back({std::move(line.segment_indices), block_index});
  };
  for (bool is_main = oriented.is_page_oblique; !oriented.oblique.empty(); is_main = false) {
    const Point axis = is_main ? oriented.page_direction : find_segment_direction(oriented.oblique);
    std::vector<RecognizedSegment> group = extract_group(oriented.oblique, axis);
    std::vector<layout::LayoutBox> boxes;
    for (const RecognizedSegment& segment : group) boxes.push_back(project_segment(segment, axis));
    std::vector<std::vector<layout::LayoutLine>> blocks;
    for (layout::LayoutLine& line : layout::analyze_layout(boxes)) {
      for (int& index : line.segment_indices) index += static_cast<int>(segments.size());
      blocks.resize(line.block_index + 1);
      if (is_main) {
        blocks.back().push_back(std::move(line));
      } else {
        for (int index : line.segment_indices) blocks.back().push_back({{index}, 0});
      }
    }
    for (RecognizedSegment& segment : group) {
      for (Word& word : segment.words) word.text_height = segment.text_height();
    }
    std::ranges::move(group, std::back_inserter(segments));
    if (is_main) {
      std::ranges::for_each(blocks, append_block);
    } else {
      std::ranges::move(blocks, std::back_inserter(other_blocks));
    }
  }
  // From left to right, as for the headers of a table.
  std::ranges::stable_sort(other_blocks, {}, [&](const std::vector<layout::LayoutLine>& block) {
    return segments[block.front().segment_indices.front()].region.box.left;
  });
  std::ranges::for_each(other_blocks, append_block);
}

void set_oblique_page_rotation(Page& page) {
  const int rotation = find_dominant_rotation(
      page, {.dominant_char_count_factor = 1, .dominant_char_count_margin = 0});
  if (std::exchange(page.rotation, rotation) == rotation) return;
  for (Line& line : page.lines) line.regions.clear();
}

void add_skewed_polygons(RecognizedSegment& segment) {
  const float slope = segment.region.slope;
  if (std::abs(slope * static_cast<float>(segment.region.box.width())) <
      kOrientedLayout.min_polygon_rise)
    return;
  for (Word& word : segment.words) {
    if (word.polygon) continue;
    const auto left = static_cast<float>(word.box.left), right = static_cast<float>(word.box.right);
    float top = std::numeric_limits<float>::infinity(), bottom = -top;
    for (const Character& character : word.characters) {
      const Box& box = character.box;
      const float offset = slope * (static_cast<float>(box.left + box.right) / 2 - left);
      top = std::min(top, static_cast<float>(box.top) - offset);
      bottom = std::max(bottom, static_cast<float>(box.bottom) - offset);
    }
    const float rise = slope * (right - left);
    word.polygon =
        Polygon{{{left, top}, {right, top + rise}, {right, bottom + rise}, {left, bottom}}};
  }
}

}  // namespace ocrfast::pipeline
