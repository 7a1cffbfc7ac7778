// Measures the position, size and polarity of the text in a line image.
#pragma once

#include <optional>

#include "core/segment.h"
#include "image/line_image.h"

namespace ocrfast::recognize {

/// Coordinates are pixels of the line image.
struct LineMetrics {
  int left, right;
  float top;  ///< Of the capitals and ascenders or, if there are none, of the other characters.
  float baseline;
  bool is_light_on_dark;
  /// The fraction of the image's edge energy that belongs to this line.
  float edge_energy_fraction = 1;
  /// 1 - min / max of the row energies: 1 if some row has no edges, 0 if all rows are alike.
  float row_profile_contrast = 1;
  bool has_certain_polarity = false;  ///< The gray values are strongly skewed.
  bool is_bimodal = false;            ///< Nearly all gray values are foreground or background.
  bool is_noise_free = false;         ///< Most pixels equal their neighbors, as in a screenshot.
  /// The height of the rows with dense strokes: the x-height, or the height of capitals.
  float core_height = 0;
  int foreground_top = 0, foreground_bottom = 0;  ///< The rows of all edges, of any line.

  float height() const { return baseline - top; }
};

/// Taught samples store coordinates in the deskewed image: changing these misaligns saved ones.
struct DeskewParams {
  float max_slope = 0.19f;  ///< Rows per column.
  /// The largest y offset between the line's ends, in text heights, or else in image heights. A
  /// detected line is nearly horizontal already, and a steeper slope would reach the next line.
  float max_y_offset = 0.8f;
  int min_aspect_ratio = 3;  ///< Image width over height; a shorter line is not deskewed.
  int min_slice_count = 3;   ///< Vertical slices, of at least 64 columns, that are aligned.
  int max_slice_count = 8;
  /// A slope must raise the profile's sharpness by the factor min_gain + short_line_gain * height /
  /// width, because a few capitals or descenders at one end imitate a slope.
  float min_gain = 1.005f;
  float short_line_gain = 0.15f;
};

/// Row energies relative to the typical one, which delimit the core of a line.
struct CoreThresholds {
  float min_dense_energy;  ///< The first and last rows of the core exceed this.
  float min_dip_energy;    ///< Every row of the core exceeds this.
};

struct LineMetricsParams {
  DeskewParams deskew{};
  /// A detected region taller than this many text heights has background above and below the text.
  float min_padded_region_height = 1.8f;

  /// Profile peaks thinner than this many text heights are dotted or ragged rules.
  float max_rule_thickness = 0.3f;
  int max_rule_rows = 12;  ///< The upper bound on that thickness, in pixels.
  /// The energy common to all rows is subtracted if min / max row energy is below this.
  float max_common_energy = 0.3f;
  float max_padded_common_energy = 0.6f;  ///< The same for a padded region.
  /// The quantile of the row energies that counts as common in a padded, noise-free region.
  float common_energy_quantile = 0.15f;

  CoreThresholds core{0.45f, 0.2f};
  /// Replaces `core` if that yields over `max_core_height` text heights, as with tight leading.
  CoreThresholds tight_core{0.6f, 0.5f};
  float max_core_height = 1.3f;
  /// A core's weight is this minus its distance from the center row, in half image heights.
  float core_center_weight = 1.5f;

  float min_row_energy = 0.015f;  ///< Of a row with foreground, relative to the maximum.
  /// The next line begins at a row whose energy exceeds next_line_valley_factor * the valley's
  /// energy + next_line_floor_factor * the minimum row energy.
  float next_line_valley_factor = 3;
  float next_line_floor_factor = 12;
  float new_valley_ratio = 0.8f;  ///< A row below this fraction of the valley is the new valley.
  /// Rows beside the core with less than this fraction of its energy are ascenders or descenders.
  float max_ascender_energy = 0.3f;
  int max_ascender_percent = 55;  ///< Ascender length, in percent of the core height.

  double min_certain_skewness = 1;  ///< Absolute skewness for `has_certain_polarity`.
  /// Kurtosis minus squared skewness, for `is_bimodal`. It is 1 for two values and 3 for noise.
  double max_bimodal_kurtosis = 1.4;
};

/// Returns whether `region` was detected and has background rows above and below its text.
bool is_padded_region(const TextRegion& region, const LineMetricsParams& params);

/// Deskews `line` in place if its text slopes, and measures the dominant text line, ignoring
/// fragments of other lines. Returns nothing for a blank image.
std::optional<LineMetrics> measure_line(image::LineImage& line,
                                        const LineMetricsParams& params = {});

}  // namespace ocrfast::recognize
