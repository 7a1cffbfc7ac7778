// Test-time augmentation. Handwriting has no exact baseline or width, and an ambiguous line is
// often clear at another scale.
#pragma once

#include <array>

#include "model/model.h"
#include "recognize/hypothesis.h"
#include "recognize/workspace.h"

namespace ocrfast::recognize {

struct Augmentation {
  float padding;  ///< Added above the top and below the baseline, in line heights.
  float x_scale;
  bool is_inverted = false;
};

struct VotingParams {
  /// In order of evaluation. Inverted ones come last, since they are skipped for a confident line.
  std::array<Augmentation, 8> augmentations{{{1, 1},
                                             {0, 0.85f},
                                             {0, 1.2f},
                                             {0.08f, 1},
                                             {-0.06f, 0.9f},
                                             {0.15f, 1.1f},
                                             {0, 1, true},
                                             {1, 1, true}}};
  // Voting stops at a hypothesis with this probability (or vote total) whose text score exceeds
  // `min_fill_fraction` of the character capacity.
  float min_confident_probability = 0.98f;
  float min_fill_fraction = 0.5f;
  /// The prior of an empty result, which a wrong scale or polarity may cause.
  float empty_result_probability = 0.6f;
  float vote_exponent = 4;  ///< A vote is the sequence probability to this power.
  /// The change in text score that a text with more votes needs. It is bounded because a
  /// hypothesis that lost characters is confident of the remaining ones.
  float min_voted_score_gain = -1.2f;
  float min_unvoted_score_gain = 1.5f;  ///< With this gain, a text wins regardless of the votes.

  // The corners decide the polarity of a single, tightly cropped glyph.
  int max_glyph_aspect_ratio = 2;    ///< Image width over height.
  int min_glyph_width_percent = 75;  ///< Of the image width.
  int gray_sample_count = 200;
  float dark_quantile = 0.1f, light_quantile = 0.9f;  ///< Their mean separates dark from light.
};

/// Returns the approximate probability that the greedy path is the correct text.
float compute_sequence_probability(const LineHypothesis& hypothesis, const VotingParams& params);

/// Unless `workspace.best` is confident, evaluates the augmentations of `measured` and leaves the
/// winner of a confidence-weighted vote there.
void vote_over_augmentations(const model::Model& model, const HypothesisParams& hypothesis_params,
                             const VotingParams& params, LineMetrics measured,
                             LineWorkspace& workspace);

}  // namespace ocrfast::recognize
