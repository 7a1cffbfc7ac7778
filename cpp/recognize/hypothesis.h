// One encoder pass over a line, at one scale and polarity.
#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/words.h"
#include "decode/lattice.h"
#include "image/line_image.h"
#include "model/model.h"
#include "recognize/line_metrics.h"
#include "recognize/normalization.h"

namespace ocrfast::recognize {

struct LineHypothesis {
  LineMetrics metrics;
  NormalizedLine line;
  model::LineActivations activations;  ///< Has no logits if the lattice was searched sparsely.
  decode::Lattice lattice;
  std::vector<Word> words;  ///< The greedy path, without boxes.
  float text_score = 0;
  /// The length of the longest run of kCjkMarker, whose frames are blanks in `lattice`.
  float cjk_frame_count = 0;
  bool is_vertical = false;  ///< It had a kVerticalMarker, which is a blank in `lattice` too.

  int frame_count() const { return lattice.frame_count(); }
  /// The frames without the padding at the two ends.
  int text_frame_count() const { return frame_count() - 2; }
};

/// A lone character that is split between two similar classes, such as 0 and O, is still text.
struct HomoglyphParams {
  float min_pair_probability = 0.95f;  ///< The sum of the two classes' probabilities.
  float confidence_factor = 0.85f;     ///< The confidence is at least this times that sum.
};

struct HypothesisParams {
  NormalizationParams normalization{};
  /// In pixels. Anything shorter is a rule or noise, and upscaling it would only cost time.
  float min_text_height = 4;
  float frames_per_char = 3.5f;  ///< The mean advance of a character.
  /// The minimum length of a dot leader: over four cap heights, and longer than a spaced
  /// ellipsis.
  int min_leader_frames = 20;
  float descender_depth = 0;  ///< Lowers the baseline for the encoder, in text heights.
  float lattice_margin = decode::Lattice::kDefaultMargin;         ///< In nats.
  std::optional<HomoglyphParams> homoglyphs = HomoglyphParams{};  ///< Absent to disable.
};

/// Normalizes, encodes and greedily decodes `line` as `metrics` describes it, widened by `x_scale`.
/// Reuses the memory of `hypothesis`.
void evaluate_hypothesis(const model::Model& model, const HypothesisParams& params,
                         const image::LineImage& line, const LineMetrics& metrics, float x_scale,
                         LineHypothesis& hypothesis);

/// Replaces the frames from `begin` to `end` of each range with kUnknownMarker, and updates the
/// words and the text score.
void mark_unknown_frames(const model::Model& model, const HypothesisParams& params,
                         std::span<const std::pair<int, int>> ranges, LineHypothesis& hypothesis);

/// Returns the number of characters that fit the width of the line.
float compute_char_capacity(const LineHypothesis& hypothesis, const HypothesisParams& params);

}  // namespace ocrfast::recognize
