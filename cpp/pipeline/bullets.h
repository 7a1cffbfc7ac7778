// Finds the bullets of a list, which are too small and too far from their text to be detected.
#pragma once

#include <vector>

#include "core/segment.h"
#include "image/image.h"

namespace ocrfast::pipeline {

/// Distances are in text heights unless a field gives another unit.
struct BulletParams {
  /// A bullet is searched in this range of distances before a line, and this far above its
  /// baseline.
  float min_gap = 0.3f, max_gap = 4, rise = 0.42f;
  /// Range of its width and height,
  float min_size = 0.22f, max_size = 0.8f;
  /// which differ by at most this fraction, plus one pixel.
  float max_size_difference = 0.2f;
  /// Width of the background around it.
  float margin = 0.3f;
  /// Difference of gray values between a bullet and its background.
  int min_contrast = 70;
  /// Fraction of its pixels that must equal their mirror image on each axis.
  float min_symmetry = 0.8f;
  /// A list has at least two bullets whose left edges are within this distance.
  float alignment_tolerance = 0.5f;
};

/// Marks the first word of each segment that follows the bullet of a list. The text is unchanged.
void mark_list_items(const image::Image& image, std::vector<RecognizedSegment>& segments,
                     const BulletParams& params);

}  // namespace ocrfast::pipeline
