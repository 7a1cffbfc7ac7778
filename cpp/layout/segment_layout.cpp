#include "layout/segment_layout.h"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

/// The words of a segment between two gaps that could be gutters.
struct WordRange {
  size_t first, end;
};

RecognizedSegment slice_segment(const RecognizedSegment& segment, WordRange range) {
  RecognizedSegment part = segment;
  part.words.assign(segment.words.begin() + range.first, segment.words.begin() + range.end);
  const Box& whole = segment.region.box;
  Box& box = part.region.box;
  if (range.first > 0)
    box.left = std::clamp((segment.words[range.first - 1].box.right + part.left()) / 2, whole.left,
                          whole.right - 1);
  if (range.end < segment.words.size())
    box.right = std::clamp((part.right() + segment.words[range.end].box.left) / 2, box.left + 1,
                           whole.right);
  box = translate_box(box, 0, compute_rounded_y_offset(segment.region, box.left - whole.left));
  const float y_offset = segment.region.slope *
                         static_cast<float>(box.left + box.right - whole.left - whole.right) / 2;
  part.top += y_offset, part.baseline += y_offset;
  return part;
}

}  // namespace

LayoutBox compute_layout_box(const RecognizedSegment& segment, std::span<const Word> words,
                             float skew_slope) {
  const auto left = static_cast<float>(words.front().box.left);
  const float right = std::max(static_cast<float>(words.back().box.right), left);
  const Box& region = segment.region.box;
  const float center_x = (left + right) / 2;
  const float y_offset =
      segment.region.slope * (center_x - static_cast<float>(region.left + region.right) / 2);
  const Point base = deskew_point({center_x, segment.baseline + y_offset}, skew_slope);
  LayoutBox box{.left = left + base.x - center_x,
                .top = base.y - segment.text_height(),
                .right = right + base.x - center_x,
                .baseline = base.y,
                .slope = segment.region.slope - skew_slope};
  for (size_t i = 0; i < words.size(); ++i) {
    box.word_count += count_prose_words(words[i].text);
    if (i == 0) continue;
    const auto gap = static_cast<float>(std::max(words[i].box.left - words[i - 1].box.right, 1));
    box.word_gap = i == 1 ? gap : std::min(box.word_gap, gap);
  }
  return box;
}

std::vector<LayoutLine> order_segments(std::vector<RecognizedSegment>& segments,
                                       const LayoutRules& rules, float skew_slope, bool can_split,
                                       const LayoutParams& params) {
  std::vector<LayoutBox> boxes;
  std::vector<WordRange> ranges;
  for (size_t index = 0; index < segments.size(); ++index) {
    const RecognizedSegment& segment = segments[index];
    const std::span<const Word> words = segment.words;
    const float min_gap = params.zones.sections.min_gutter_width * segment.text_height();
    for (size_t first = 0, end = 1; first < words.size(); ++end) {
      if (end < words.size() &&
          !(can_split &&
            static_cast<float>(words[end].box.left - words[end - 1].box.right) > min_gap))
        continue;
      boxes.push_back(compute_layout_box(segment, words.subspan(first, end - first), skew_slope));
      boxes.back().segment_index = static_cast<int>(index);
      ranges.push_back({std::exchange(first, end), end});
    }
  }

  std::vector<LayoutLine> lines = analyze_layout(boxes, rules, params);
  // The first part of a divided segment replaces it, but only after the others were copied.
  std::vector<std::pair<int, RecognizedSegment>> replacements;
  for (LayoutLine& line : lines) {
    const BoxIndices box_indices = std::exchange(line.segment_indices, {});
    for (size_t i = 0; i < box_indices.size(); ++i) {
      int index = boxes[box_indices[i]].segment_index;
      WordRange range = ranges[box_indices[i]];
      for (; i + 1 < box_indices.size() && box_indices[i + 1] == box_indices[i] + 1 &&
             boxes[box_indices[i + 1]].segment_index == index;
           ++i) {
        range.end = ranges[box_indices[i + 1]].end;
      }
      if (range.first > 0) {
        segments.push_back(slice_segment(segments[index], range));
        index = static_cast<int>(segments.size()) - 1;
      } else if (range.end < segments[index].words.size()) {
        replacements.emplace_back(index, slice_segment(segments[index], range));
      }
      line.segment_indices.push_back(index);
    }
  }
  for (auto& [index, part] : replacements) segments[index] = std::move(part);
  return lines;
}

}  // namespace ocrfast::layout
