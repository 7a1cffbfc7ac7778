#include "recognize/augmentation_voting.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <utility>

#include "image/histogram.h"

namespace ocrfast::recognize {
namespace {

std::u32string join_words(const LineHypothesis& hypothesis) {
  std::u32string text;
  for (const Word& word : hypothesis.words) text += word.text + U' ';
  return text;
}

LineMetrics augment_metrics(const LineMetrics& measured, const Augmentation& augmentation,
                            int row_count) {
  LineMetrics metrics = measured;
  metrics.is_light_on_dark = measured.is_light_on_dark != augmentation.is_inverted;
  if (augmentation.padding != 0) {
    const float padding = augmentation.padding * measured.height();
    metrics.top = std::max(measured.top - padding, 0.0f);
    metrics.baseline = std::min(measured.baseline + padding, static_cast<float>(row_count));
  }
  return metrics;
}

/// A bold, tightly cropped glyph may have more foreground than background, but its corners are
/// background. Returns whether that changed the polarity and the margins of `plane`.
bool correct_polarity_from_corners(const VotingParams& params, image::Plane& plane,
                                   LineMetrics& metrics) {
  const int width = plane.width(), height = plane.height();
  if (width > params.max_glyph_aspect_ratio * height ||
      100 * (metrics.right - metrics.left) < params.min_glyph_width_percent * width) {
    return false;
  }
  std::array corners{plane.row(0)[0], plane.row(0)[width - 1], plane.row(height - 1)[0],
                     plane.row(height - 1)[width - 1]};
  std::ranges::sort(corners);
  const image::Histogram histogram(plane, {0, 0, width, height}, params.gray_sample_count);
  const int threshold = (histogram.compute_quantile(params.dark_quantile) +
                         histogram.compute_quantile(params.light_quantile)) /
                        2;
  if (metrics.is_light_on_dark ? corners[1] <= threshold : corners[2] >= threshold) return false;
  metrics.is_light_on_dark = !metrics.is_light_on_dark;
  const uint8_t background = corners[metrics.is_light_on_dark ? 1 : 2];
  plane.fill_margins(background, background, background);
  return true;
}

}  // namespace

float compute_sequence_probability(const LineHypothesis& hypothesis, const VotingParams& params) {
  const decode::Lattice& lattice = hypothesis.lattice;
  float probability = hypothesis.words.empty() ? params.empty_result_probability : 1.0f;
  for (const Word& word : hypothesis.words) probability *= word.confidence;
  // An alternative in a blank frame lowers the probability, unless an adjacent frame emits it.
  for (int frame = 0; frame < lattice.frame_count(); ++frame) {
    if (lattice[frame][0].label != nn::kBlank) continue;
    for (const decode::LabelCandidate& alternative : lattice[frame].subspan(1)) {
      const auto emits_alternative = [&](int other_frame) {
        return other_frame >= 0 && other_frame < lattice.frame_count() &&
               lattice[other_frame][0].label == alternative.label;
      };
      if (!emits_alternative(frame - 1) && !emits_alternative(frame + 1)) {
        probability *= 1 - alternative.probability;
      }
    }
  }
  return probability;
}

void vote_over_augmentations(const model::Model& model, const HypothesisParams& hypothesis_params,
                             const VotingParams& params, LineMetrics measured,
                             LineWorkspace& workspace) {
  image::LineImage& line_image = workspace.line_image;
  LineHypothesis &best = workspace.best, &candidate = workspace.candidate;
  if (correct_polarity_from_corners(params, line_image.pixels, measured)) {
    evaluate_hypothesis(model, hypothesis_params, line_image, measured, 1, best);
  }
  const auto is_conclusive = [&](float probability) {
    return probability > params.min_confident_probability &&
           best.text_score >
               params.min_fill_fraction * compute_char_capacity(best, hypothesis_params);
  };
  if (is_conclusive(compute_sequence_probability(best, params))) return;

  std::map<std::u32string, float> vote_totals;
  // Returns the new total of the hypothesis's text. Votes for an empty result do not accumulate.
  const auto add_vote = [&](const LineHypothesis& hypothesis) {
    float& total = vote_totals[join_words(hypothesis)];
    const float weight =
        std::pow(compute_sequence_probability(hypothesis, params), params.vote_exponent);
    return total = hypothesis.words.empty() ? std::max(total, weight) : total + weight;
  };
  float best_total = add_vote(best);
  for (const Augmentation& augmentation : params.augmentations) {
    if (augmentation.is_inverted && is_conclusive(best_total)) return;
    evaluate_hypothesis(model, hypothesis_params, line_image,
                        augment_metrics(measured, augmentation, line_image.pixels.height()),
                        augmentation.x_scale, candidate);
    const float total = add_vote(candidate);
    const float score_gain = candidate.text_score - best.text_score;
    if (join_words(candidate) == join_words(best)) {
      best_total = total;
      if (score_gain > 0) std::swap(best, candidate);
    } else if ((total > best_total && score_gain > params.min_voted_score_gain) ||
               score_gain > params.min_unvoted_score_gain) {
      best_total = total;
      std::swap(best, candidate);
    }
  }
}

}  // namespace ocrfast::recognize
