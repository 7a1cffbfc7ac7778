// The thresholds of incremental reading.
#pragma once

#include <cstddef>

namespace ocrfast::stream {

/// When a tile differs from the reference frame. Differences are in gray values.
struct ChangeDetectionParams {
  int min_difference = 3;   ///< The threshold for frames without noise.
  int max_difference = 48;  ///< The threshold for the noisiest frames.
  /// A difference must also exceed the tile's contrast divided by this: codecs distort edges most.
  int contrast_divisor = 6;
  int noise_sample_count = 48;  ///< The number of tiles from which the noise is estimated.
  /// The noise amplitude is this quantile over the samples, so most of them may show real changes.
  float noise_quantile = 0.25f;
  float noise_factor = 2.5f;  ///< The threshold, in noise amplitudes.
};

/// When the pixels of a character have changed by enough for it to be another character.
struct SignificanceParams {
  /// The difference of one pixel, or the mean difference of 2 x 2 pixels, as a fraction of the
  /// contrast within the character's box.
  float min_pixel_difference = 0.4f, min_mean_difference = 0.2f;
  float mean_noise_fraction = 0.6f;  ///< The noise threshold of such a mean, relative to a pixel's.
};

/// The pixels that determine a segment's text, around its words. Lengths are in text heights.
struct ExtentParams {
  float side_margin = 0.5f, top_margin = 0.3f, bottom_margin = 0.4f;
};

/// The search for the offset by which text has scrolled.
struct ScrollParams {
  size_t min_segment_count = 2;  ///< Fewer changed segments are reread instead.
  size_t max_probe_count = 5;    ///< The number of segments that are searched for.
  int probe_width = 32;          ///< The pixels of one row that are compared first.
  int max_verified_count = 8;    ///< The number of offsets per segment that are compared in full.
};

/// The crops in which text is detected again. Lengths are in text heights.
struct CropParams {
  float join_distance = 2;  ///< A change this near to the end of a segment may extend it.
  float vertical_margin = 1;
  /// A changed box may hold one line of its own height, up to this many page text heights.
  float max_line_height = 6;
  /// In pixels. Crops start at multiples of these, as do the detector's tiles in the whole frame.
  int x_alignment = 64, y_alignment = 16;
  /// A detected region equals a known one if no edge differs by more than this many pixels.
  int region_tolerance = 2;
  float max_small_component_height = 0.25f;  ///< Plus one pixel; see `Detection`.
  int growth_margin = 8;                     ///< Added to both ends of a line that a crop has cut.
  int max_attempt_count = 2;                 ///< The whole frame is read if a line is still cut.
  /// It is also read if the crops cover more than this fraction of it,
  float max_area_fraction = 0.6f;
  size_t max_changed_box_count = 256;  ///< or if there are more changed boxes than this,
  float min_page_text_score = 8;       ///< or if too little text proves the page's orientation,
  /// or if a segment's replacement was not found, although its box has this contrast.
  int min_lost_text_contrast = 32;
};

struct StreamParams {
  ChangeDetectionParams changes{};
  SignificanceParams significance{};
  ExtentParams extent{};
  ScrollParams scroll{};
  CropParams crops{};
};

}  // namespace ocrfast::stream
