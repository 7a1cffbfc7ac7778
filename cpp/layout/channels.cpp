#include "layout/channels.h"

#include <algorithm>
#include <cmath>
#include <functional>

namespace ocrfast::layout {
namespace {

constexpr float kMaxChannelPositions = 8192;

}  // namespace

std::vector<Channel> find_channels(std::vector<LayoutBox> obstacles, float text_height,
                                   const ChannelParams& params) {
  if (obstacles.empty()) return {};
  std::ranges::stable_sort(obstacles, {}, &LayoutBox::top);
  Interval x_range = get_x_range(obstacles[0]), y_range = get_y_range(obstacles[0]);
  for (const LayoutBox& box : obstacles)
    x_range.include(get_x_range(box)), y_range.include(get_y_range(box));
  const float spacing =
      std::max(params.resolution * text_height, x_range.length() / kMaxChannelPositions);
  const float clearance = params.clearance * text_height;
  const int count = static_cast<int>(x_range.length() / spacing) + 1;
  // For each position, the y at which its current channel starts.
  std::vector<float> starts(count, y_range.start - text_height);
  std::vector<Channel> channels;
  const auto close_channels = [&](int first, int end, float y) {
    for (int i = first, next = first; i < end; i = next) {
      while (next < end && starts[next] == starts[i]) ++next;
      const bool is_tallest =
          (i == first || starts[i - 1] > starts[i]) && (next == end || starts[next] > starts[i]);
      if (is_tallest && y - starts[i] > params.min_height * text_height) {
        channels.push_back(
            {x_range.start + spacing * static_cast<float>(i + next - 1) / 2, {starts[i], y}});
      }
    }
  };
  for (const LayoutBox& box : obstacles) {
    const int first =
        std::max(static_cast<int>(std::ceil((box.left - clearance - x_range.start) / spacing)), 0);
    const int end =
        std::min(static_cast<int>((box.right + clearance - x_range.start) / spacing) + 1, count);
    close_channels(first, end, box.top);
    for (int i = first; i < end; ++i) starts[i] = std::max(starts[i], box.baseline);
  }
  close_channels(0, count, y_range.end + text_height);
  std::ranges::stable_sort(channels, std::greater{},
                           [](const Channel& channel) { return channel.y_range.length(); });
  return channels;
}

std::vector<Interval> project_boxes(std::span<const LayoutBox> boxes, std::span<const int> indices,
                                    float max_gap) {
  std::vector<Interval> ranges, merged;
  ranges.reserve(indices.size());
  for (int i : indices) ranges.push_back(get_x_range(boxes[i]));
  std::ranges::sort(ranges, {}, &Interval::start);
  for (const Interval& next : ranges) {
    if (merged.empty() || next.start - merged.back().end > max_gap) merged.push_back(next);
    merged.back().include(next);
  }
  return merged;
}

}  // namespace ocrfast::layout
