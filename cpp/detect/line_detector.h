// The learned text detector: runs the network over an image pyramid, from coarse to fine.
#pragma once

#include <vector>

#include "detect/line_linking.h"
#include "image/pyramid.h"
#include "nn/detection_network.h"
#include "nn/tile_mask.h"

namespace ocrfast::detect {

/// Heights are in pixels of a pyramid level.
struct LineDetectorParams {
  LinkingParams linking{};
  /// Each level reports the lines in this range of heights, so most lines are reported twice.
  float min_height = 6.5f, max_height = 30;
  float min_full_resolution_height = 4;  ///< Replaces `min_height` at level 0.
  /// Level 0 is searched around the cells of level 1 that have this score and are lower than this.
  float min_refinement_score = 0.12f, max_refinement_height = 15;
  /// It is searched completely if they cover this fraction of the tiles, as on a printed page.
  float max_refinement_fraction = 0.06f;
  /// Level 0 of an image up to this size is searched completely, since that takes little time.
  int max_complete_pixel_count = 150'000;
  int min_tile_gradient = 4;  ///< A tile without this value of the gradient channel is flat.
};

/// Returns the lines at any angle and of any size that intersect `tiles`, a mask of `pyramid[0]`.
/// Those with the most text come first.
///
/// The downscaled levels are searched in all of these tiles that are not flat. Level 0 is searched
/// where level 1 finds text.
std::vector<DetectedLine> detect_lines(const nn::DetectionNetwork& network, image::Pyramid& pyramid,
                                       const nn::TileMask& tiles,
                                       const LineDetectorParams& params = {});

}  // namespace ocrfast::detect
