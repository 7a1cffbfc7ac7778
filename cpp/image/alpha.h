// Alpha compositing over a gray background. Pixels have four bytes, of which the last is alpha.
#pragma once

#include <cstdint>
#include <optional>

#include "image/image.h"

namespace ocrfast::image {

struct PaddingParams {
  /// The smallest difference between neighboring pixels that is an edge, in gray values.
  int min_edge_contrast = 32;
  /// An alpha edge is visible in the colors if they change by this fraction of it.
  float min_color_contrast_ratio = 0.25f;
  /// An alpha edge that is the same this many rows above is a window border, not a character.
  int min_border_height = 32;
  /// The tolerated edges that exist only in alpha, per edge in the colors.
  float max_alpha_only_ratio = 0.125f;
  /// The fourth byte is noise if this fraction of all neighboring pixels differ in it by an edge.
  float min_noise_edge_fraction = 0.72f;
  /// A tight crop of small text has as many edges as noise, so a lower image is never noise.
  int min_noise_height = 16;
};

/// Returns whether the colors show the whole image, so that the fourth byte is not alpha.
///
/// A screen capture has whatever each window's renderer left in that byte: 0, 255 or the coverage
/// of its glyphs. A transparent image has shapes that exist only in alpha, and no content where it
/// is transparent.
bool is_alpha_padding(const Image& image, const PaddingParams& params = {});

/// Returns the gray value that contrasts with all visible pixels: white for dark text, black for
/// light text, and an intermediate value for both.
///
/// Returns std::nullopt if alpha is constant, as in a screen capture, where it may be 0 and carries
/// no information.
std::optional<uint8_t> choose_background(const Image& image);

/// Composites `image` over `background` into `output`, which holds 4 * width * height bytes.
void composite_over_background(const Image& image, uint8_t background, uint8_t* output);

}  // namespace ocrfast::image
