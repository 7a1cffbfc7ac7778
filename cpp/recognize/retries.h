// Encodes a printed line again with another polarity, height or width if it was read poorly.
#pragma once

#include <cstddef>

#include "model/model.h"
#include "recognize/hypothesis.h"
#include "recognize/workspace.h"

namespace ocrfast::recognize {

struct RecognizerParams;

/// Horizontal scaling for condensed type, which has too few frames per character.
struct XScaleParams {
  float min_frames_per_char = 2.3f;
  float scale_factor = 1.25f;  ///< Multiplies the scale that gives `min_frames_per_char`.
  float max_x_scale = 1.8f;
  /// A line that needs a larger scale loses characters without any drop in confidence.
  float critical_x_scale = 1.4f;
};

struct RetryParams {
  XScaleParams x_scale{};
  /// The gain in text score with which a retry replaces the best hypothesis.
  float min_score_gain = 0.3f;
  /// The same for a retry that is expected to be better whatever its score.
  float min_preferred_score_gain = -0.3f;
  /// The text score per expected character above which neither polarity nor extent is retried.
  float min_sufficient_score = 0.7f;

  // A detected line of uncertain polarity is inverted only if it is isolated and long enough.
  float min_isolated_contrast = 0.95f;  ///< `row_profile_contrast`.
  float min_isolated_energy_fraction = 0.8f;
  int min_inverted_frames = 12;
  int min_inverted_frames_without_words = 30;

  /// An image up to this width over height, which its foreground fills, may be one bold glyph.
  float max_glyph_aspect_ratio = 1.5f;
  float min_glyph_score_gain = 0.6f;

  /// Foreground that spans this many line heights may be dot-matrix type.
  float min_dot_matrix_height = 1.5f;
  /// The exemplar head weight above which a line counts as a taught typeface.
  float min_taught_head_weight = 0.5f;

  // The detector's rows are tried if the text score lies between `min_detected_rows_score` and
  // `max_detected_rows_mean_score` per character, with at least `min_fill_fraction` of the
  // character capacity counted.
  float min_detected_rows_score = 1.5f;
  float max_detected_rows_mean_score = 0.8f;
  float min_fill_fraction = 0.7f;
  // In detected text heights:
  float detected_top_offset = 0.5f;       ///< Above the region's center.
  float detected_baseline_offset = 0.4f;  ///< Below the region's center.
  float min_row_difference = 0.25f;       ///< From the measured top and baseline, summed.

  // The height of the recognized characters, or a larger x scale, is tried for a line of at least
  // `min_rescaled_char_count` characters, unless it is confident and has no long gap.
  float min_rescaled_char_count = 4;
  float min_confident_mean_score = 0.96f;
  float max_confident_gap_frames = 7;
  float min_gap_end_confidence = 0.8f;  ///< A less confident character does not end a gap.
  float min_char_height_ratio = 0.4f;   ///< The characters' height over the line's.
  float max_char_height_ratio = 0.8f;

  /// A longer gap in an image that is tried as a single line may hide small print beside a large
  /// word, so the image is left to the detector. In frames.
  float max_single_line_gap_frames = 21;
};

/// Returns the x scale that gives `char_count` characters enough frames; 1 if they have enough.
float compute_x_scale(size_t char_count, float frame_count, const XScaleParams& params = {});

/// Returns the longest run of frames without a confident character.
float find_longest_gap(const LineHypothesis& hypothesis, const RetryParams& params);

/// Evaluates the retries whose conditions `workspace.best` meets, and stores the best hypothesis
/// there. `measured` holds the metrics of the first hypothesis.
void retry_normalization(const model::Model& model, const RecognizerParams& recognizer_params,
                         const RetryParams& params, const LineMetrics& measured,
                         LineWorkspace& workspace);

}  // namespace ocrfast::recognize
