// A line image with its aligned transcript, from which training lines are generated.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "image/image.h"
#include "image/line_image.h"
#include "recognize/line_metrics.h"
#include "teach/augmentation.h"
#include "teach/rng.h"

namespace ocrfast::teach {

/// Bounds the memory of alignment and training, which is proportional to frames times characters.
constexpr float kMaxFrameCount = 8000;

/// The position of a transcript in the deskewed line image.
///
/// Model files store these coordinates and the original pixels, and the deskewing is recomputed.
struct SampleAlignment {
  recognize::LineMetrics metrics;
  std::vector<float> char_centers;  ///< The x of each character's center.
  float tolerance;                  ///< The possible error of a center, in frames.
};

struct AugmentationParams {
  /// At 1, size, position and stroke weight vary about as much as between the lines of a book.
  float strength = 1;
  float shuffle_probability = 0;  ///< Of permuting the characters.
};

class AlignedSample {
 public:
  /// Throws std::invalid_argument if `alignment` is inconsistent with `image` or `text`.
  AlignedSample(const image::Image& image, std::u32string text, SampleAlignment alignment);

  const std::u32string& text() const { return text_; }
  float tolerance() const { return alignment_.tolerance; }

  /// Returns the horizontal scale at which the recognizer would retry this line.
  float compute_x_scale() const;

  /// Returns whether the line loses characters unless it is widened.
  bool is_condensed() const;

  /// Writes the encoder input without augmentation, widened by `x_scale`.
  void normalize(float x_scale, AugmentedLine& output) const;

  /// Writes a random variant of the encoder input.
  void augment(const AugmentationParams& params, Rng& rng, AugmentedLine& output) const;

 private:
  void normalize(const recognize::LineMetrics& metrics, float x_scale, AugmentedLine& output) const;

  image::LineImage line_image_;
  std::u32string text_;
  SampleAlignment alignment_;
};

/// Returns the number of frames that the text occupies at an x scale of 1.
float estimate_frame_count(const recognize::LineMetrics& metrics);

/// Throws std::invalid_argument unless `text` has 1 to kMaxTranscriptLength characters.
void check_transcript_length(std::u32string_view text);

/// Returns the region that covers `image`.
inline TextRegion get_full_region(const image::Image& image) {
  return {{0, 0, image.width, image.height}};
}

}  // namespace ocrfast::teach
