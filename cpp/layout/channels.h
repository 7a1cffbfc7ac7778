// Finds vertical strips of whitespace: the candidates for the gutters of columns and tables.
#pragma once

#include <span>
#include <vector>

#include "layout/layout_box.h"

namespace ocrfast::layout {

/// A vertical line that touches no box, and cannot be extended.
struct Channel {
  float x;
  Interval y_range;
};

/// Distances are in text heights.
struct ChannelParams {
  /// Distance between the x positions that are examined.
  float resolution = 0.2f;
  /// Distance that a channel keeps from the boxes on each side.
  float clearance = 0.24f;
  /// Shorter channels pass only one line.
  float min_height = 3.4f;
};

/// Returns the channels between `obstacles`, the tallest first. Of adjacent channels, it omits most
/// that are shorter than their neighbor.
std::vector<Channel> find_channels(std::vector<LayoutBox> obstacles, float text_height,
                                   const ChannelParams& params = {});

/// Returns the ranges of x that the boxes at `indices` cover, with gaps up to `max_gap` closed.
std::vector<Interval> project_boxes(std::span<const LayoutBox> boxes, std::span<const int> indices,
                                    float max_gap);

}  // namespace ocrfast::layout
