// The binary map of horizontal gradients, and its connected components.
#pragma once

#include <cstdint>
#include <vector>

#include "core/geometry.h"
#include "image/image.h"

namespace ocrfast::detect {

/// Connected pixels at which the color changes along the row: one side of a stroke, a small
/// character, or several. Components are the same for any polarity and color, and horizontal rules
/// and underlines produce none.
struct EdgeComponent {
  Box box;
  int area;              ///< Number of pixels.
  bool is_rule = false;  ///< A vertical rule, which separates text and is not part of it.

  int get_text_area() const { return is_rule ? 0 : area; }
};

struct EdgeMapParams {
  /// An edge's contrast exceeds this many gray values,
  int min_contrast = 10;
  /// this fraction of the peak contrast in its tile of 64 x 16 pixels,
  float min_peak_fraction = 0.24f;
  /// and the noise floor: `noise_factor` times this quantile of the image's contrast, plus
  /// `noise_offset`, and at most `max_noise_floor` gray values.
  float noise_quantile = 0.35f;
  int noise_factor = 4, noise_offset = 6, max_noise_floor = 90;
  /// Number of pixels sampled to estimate the noise.
  int noise_sample_count = 1000;
  /// Weight of the peaks of the tiles above and below, as a fraction.
  float adjacent_peak_weight = 0.75f;

  /// Percentage by which a skewed alignment of the row profiles must beat the horizontal one.
  int min_skew_gain_percent = 2;
  /// Height in pixels of the thickest horizontal rule whose crossings are closed.
  int max_crossing_gap = 3;

  /// Components shorter than this many pixels are small.
  int small_component_height = 3;
  /// A tile of 64 x 64 pixels with more small components is texture, and they are removed.
  int max_small_components_per_tile = 24;

  /// A component that touches the top or bottom is a sheet edge or a rule if its height exceeds
  /// this many pixels,
  int min_border_height = 64;
  /// this multiple of its width,
  int min_border_aspect_ratio = 4;
  /// and these fractions of the image's width and height.
  double min_border_width_fraction = 1.0 / 3, min_border_height_fraction = 0.6;
};

/// One bit per pixel, set where the color changes along the row.
class EdgeMap {
 public:
  EdgeMap(const image::Image& image, const EdgeMapParams& params);

  /// Returns dy/dx of the text to within about a degree, or 0 if it is nearly horizontal.
  float estimate_slope() const;

  /// Shifts each column vertically so that lines of `slope` become horizontal. Returns the offset
  /// that is added to the rows at the left edge.
  int deskew(float slope);

  /// Fills the gaps that horizontal rules leave in the vertical rules that they cross. A rule must
  /// continue for `min_arm_length` rows on both sides of a gap, and be `min_rule_length` rows long
  /// once it is filled. Returns whether any bit changed.
  bool close_crossings(int min_arm_length, int min_rule_length);

  int height() const { return height_; }

  /// Returns the components sorted by `box.left`.
  std::vector<EdgeComponent> find_components() const;

  /// Like `find_components`, but each vertical run of at least `min_rule_length` rows becomes a
  /// rule component, which detaches the characters that touch a table's rules.
  std::vector<EdgeComponent> find_components_and_rules(int min_rule_length) const;

 private:
  std::vector<EdgeComponent> label_components(const std::vector<uint64_t>& bits) const;

  EdgeMapParams params_;
  int width_, height_;
  int block_count_;  ///< 64-bit words per row.
  std::vector<uint64_t> bits_;
};

}  // namespace ocrfast::detect
