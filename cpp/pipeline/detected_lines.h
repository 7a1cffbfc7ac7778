// Reads the lines of the learned detector: all of them in a photograph, and on a flat page those
// that the edge detector's segments do not explain.
#pragma once

#include <cstddef>

#include "detect/line_detector.h"
#include "pipeline/page_state.h"

namespace ocrfast::pipeline {

/// A segment passes if it reaches both values.
struct ScoreLimits {
  float min_text_score, min_mean_text_score;
};

struct DetectedLineParams {
  detect::LineDetectorParams detector{};

  /// An image is flat if this fraction of its pixels is near its most common gray value,
  float min_background_fraction = 0.48f;
  int background_tolerance = 6;        ///< within this many values,
  float min_uniform_fraction = 0.28f;  ///< or if this fraction equals its neighbors.
  float max_edge_slope = 0.1f;         ///< Text that is further from both axes is not flat.

  /// A segment of the edge detector explains its components if it passes either of these,
  ScoreLimits explained{2.5f, 0.6f}, short_explained{0.9f, 0.9f};
  /// unless it is taller than this many pixels and below this text score, like part of a title.
  float min_title_height = 36, max_title_fragment_score = 6;
  /// Other components count with their height, in page text heights, if it is at least this,
  float min_component_height = 0.45f;
  int max_component_aspect_ratio = 10;  ///< and if they are not thinner than this.
  float min_component_weight = 2.5f;    ///< The detector runs where 3 x 3 tiles have this sum.

  /// A line is skipped if words cover this fraction of it, and they are explained or pass `final`.
  float max_covered_fraction = 0.75f;
  ScoreLimits final{2, 0.9f};
  float min_competing_overlap =
      0.4f;  ///< A line competes with words of which it covers this fraction.

  /// A line is text if its mean text score plus the detector's score reaches this,
  float min_combined_score = 1.05f;
  float min_short_combined_score = 1.45f;  ///< or this if it has fewer characters than
  size_t min_long_char_count = 3;          ///< this.
  ScoreLimits on_flat_page{1.4f, 0.6f};    ///< An addition to a flat page must also pass this,
  ScoreLimits off_axis{2.2f, 0.7f};  ///< and a line in another direction than the page's this.
  /// A line is also read in the opposite direction below this mean text score, or this text score
  /// per text height of its length.
  float max_reversed_mean_text_score = 0.6f, max_reversed_density = 0.3f;
  /// A line with a lower detector score than this is also read with this many more text heights at
  /// each end,
  float max_extended_score = 0.6f, extension_length = 2.5f;
  int max_extension_count = 3;  ///< up to this many times.
  float min_retry_gain = 0.9f;  ///< The gain in text score with which either retry wins.
  /// The search ends after this many lines without text, plus this many per line with text.
  size_t max_failure_count = 24, max_flat_page_failure_count = 4, failures_per_line = 2;
};

/// Returns whether `image` lacks the uniform background of a screen or a scan.
bool is_photograph(const image::Image& image, const DetectedLineParams& params = {});

/// Returns whether most text is oblique to both axes. Unless the edge detector has found upright
/// text with little skew, this runs the network on the whole image.
bool has_oblique_text(const ReadContext& context, PageState& state, bool has_upright_text,
                      const DetectedLineParams& params = {});

/// Appends the lines that are text to `state.segments`, and removes the words that they replace.
/// The new words have polygons. No region may be pending.
void recognize_detected_lines(const ReadContext& context, PageState& state,
                              const DetectedLineParams& params = {});

}  // namespace ocrfast::pipeline
