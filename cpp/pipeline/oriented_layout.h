// The layout of lines that do not run along the rows of the image.
#pragma once

#include <span>
#include <vector>

#include "core/page.h"
#include "core/segment.h"
#include "layout/layout_box.h"

namespace ocrfast::pipeline {

/// Returns the unit vector along `words`, which must have polygons.
Point compute_direction(std::span<const Word> words);

/// Whether `segment` has words that run at more than 25 degrees to the x axis.
bool is_oblique_segment(const RecognizedSegment& segment);

/// The segments of the learned detector, by direction.
struct OrientedSegments {
  std::vector<RecognizedSegment> horizontal;  ///< Laid out with those of the edge detector.
  std::vector<RecognizedSegment> oblique;
  Point page_direction;
  float skew_slope;              ///< dy/dx of the page's lines after the nearest quarter turn.
  bool is_page_oblique = false;  ///< Then `horizontal` is empty.
};

/// Moves the segments whose words have polygons out of `segments`. If no others have words, these
/// determine the page's direction; otherwise `skew_slope` does.
OrientedSegments extract_oriented_segments(std::vector<RecognizedSegment>& segments,
                                           float skew_slope);

/// Appends `oriented.oblique` to `segments`, and their lines to `lines`. Lines in the page's
/// direction are in reading order. Each of the others follows as its own line.
void append_oblique_lines(OrientedSegments& oriented, std::vector<RecognizedSegment>& segments,
                          std::vector<layout::LayoutLine>& lines);

/// Sets the rotation of a page without horizontal lines to that of most of its characters.
void set_oblique_page_rotation(Page& page);

/// Gives the words of a segment of the edge detector polygons, unless the segment is horizontal.
void add_skewed_polygons(RecognizedSegment& segment);

}  // namespace ocrfast::pipeline
