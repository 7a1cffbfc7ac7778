#include "recognize/classifier_routing.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "recognize/params.h"

namespace ocrfast::recognize {
namespace {

using model::ScriptClassifier;
using FrameRange = std::pair<int, int>;

/// The sums of the classifier's probabilities over a line.
struct ScriptEvidence {
  float letters = 0, upright_cjk = 0, rotated_cjk = 0, unknown = 0;
  float min_logit = lexicon::kInfiniteCost;  ///< The lowest highest logit of those frames.

  float cjk() const { return upright_cjk + rotated_cjk; }
  float total() const { return letters + cjk() + unknown; }
};

/// Counts the capitals that follow a lowercase letter. At a wrong scale, letters whose two cases
/// have one shape change case at random.
float count_case_changes(const LineHypothesis& hypothesis) {
  float count = 0;
  for (const Word& word : hypothesis.words) {
    for (size_t i = 1; i < word.text.size(); ++i) {
      count += is_lower(word.text[i - 1]) && is_upper(word.text[i]);
    }
  }
  return count;
}

class ClassifierRouter {
 public:
  ClassifierRouter(const model::Model& model, const RecognizerParams& params,
                   const ClassifierRoutingParams& routing, const RoutingThresholds& thresholds,
                   LineWorkspace& workspace)
      : model_(model),
        params_(params),
        routing_(routing),
        thresholds_(thresholds),
        workspace_(workspace),
        best_(workspace.best) {}

  const model::SecondStage* route_line(const LineMetrics& metrics) {
    evaluate_hypothesis(model_, params_.hypothesis, workspace_.line_image, metrics, 1, best_);
    classify_best();
    // A retry would prefer the scale at which foreign text looks most like the encoder's own.
    const bool is_refined = !is_dense_ || !model_.memory.empty();
    if (is_refined) {
      const float text_score = best_.text_score;
      refine_hypothesis(model_, params_, metrics, workspace_);
      if (best_.text_score != text_score) classify_best();
    }
    if (evidence_.total() == 0 && thresholds_.min_letter_evidence > 0) return nullptr;

    const bool is_unknown_line =
        evidence_.unknown >= thresholds_.min_unknown_evidence &&
        2 * evidence_.unknown > evidence_.total() &&
        evidence_.unknown >= routing_.min_unknown_density * best_.frame_count();
    const bool is_cjk =
        evidence_.cjk() > evidence_.letters &&
        (thresholds_.min_letter_evidence > 0 || evidence_.cjk() >= thresholds_.min_cjk_evidence);
    if (!is_unknown_line && has_sufficient_evidence(is_cjk) && try_second_stage(is_cjk)) {
      return &model_.second_stage->get();
    }
    if (is_unknown_line) {
      mark_unknown_frames(model_, params_.hypothesis, find_unknown_ranges(), best_);
    } else if (!is_refined) {
      refine_hypothesis(model_, params_, metrics, workspace_);
    }
    return nullptr;
  }

 private:
  bool has_sufficient_evidence(bool is_cjk) const {
    const auto frame_count = static_cast<float>(best_.frame_count());
    if (is_cjk) {
      return evidence_.cjk() >= std::max(thresholds_.min_cjk_evidence, 2 * evidence_.unknown) &&
             (evidence_.total() >= thresholds_.min_cjk_density * frame_count ||
              has_mean_score(routing_.min_mixed_line_mean_score));
    }
    if (evidence_.letters < thresholds_.min_letter_density * frame_count) return false;
    const bool is_unfamiliar = evidence_.min_logit < routing_.max_unfamiliar_logit;
    return evidence_.letters >= thresholds_.min_letter_evidence *
                                    (is_unfamiliar ? routing_.unfamiliar_evidence_factor : 1);
  }

  float get_foreign_probability(int frame) const {
    return 1 - workspace_.frame_classes[frame][ScriptClassifier::kNative];
  }

  void classify_best() {
    model_.script_classifier->classify_frames(best_.activations.features, workspace_.frame_classes);
    evidence_ = {};
    for (int frame = 0; frame < best_.frame_count(); ++frame) {
      if (get_foreign_probability(frame) < thresholds_.min_frame_probability) continue;
      const ScriptClassifier::Probabilities& probabilities = workspace_.frame_classes[frame];
      evidence_.min_logit = std::min(evidence_.min_logit, best_.lattice.get_max_logit(frame));
      evidence_.letters += probabilities[ScriptClassifier::kForeignLetter];
      evidence_.upright_cjk += probabilities[ScriptClassifier::kCjk];
      evidence_.rotated_cjk += probabilities[ScriptClassifier::kRotatedCjk];
      evidence_.unknown += probabilities[ScriptClassifier::kUnknown];
    }
    is_dense_ = evidence_.total() > routing_.min_dense_evidence * best_.frame_count();
  }

  /// Leaves the workspace as it was if it returns false.
  bool try_second_stage(bool is_cjk) {
    image::LineImage& line_image = workspace_.line_image;
    std::optional<image::Plane> column_pixels;
    if (is_cjk && evidence_.rotated_cjk > evidence_.upright_cjk) {
      column_pixels = line_image.pixels;
      rotate_column_cells(best_, workspace_.frame_classes, routing_.columns, line_image);
    }
    std::swap(best_, workspace_.first_stage);
    run_second_stage(is_cjk);
    best_.is_vertical = column_pixels.has_value();
    if (is_foreign_text()) return true;
    std::swap(best_, workspace_.first_stage);
    if (column_pixels) line_image.pixels = *column_pixels;
    return false;
  }

  void run_second_stage(bool is_cjk) {
    const model::Model& model = model_.second_stage->get().model;
    RecognizerParams params = is_cjk ? adapt_params_to_cjk(params_) : params_;
    if (!is_cjk) params.hypothesis.descender_depth = routing_.descender_depth;
    const LineMetrics& measured = workspace_.first_stage.metrics;
    LineMetrics raised = measured;
    raised.top = measured.baseline - routing_.ascender_height * measured.core_height;
    const bool may_lack_top =
        !is_cjk && is_dense_ && raised.height() > routing_.min_height_gain * measured.height();
    const image::LineImage& line_image = workspace_.line_image;
    evaluate_hypothesis(model, params.hypothesis, line_image, may_lack_top ? raised : measured, 1,
                        best_);
    if (has_mean_score(routing_.min_sufficient_mean_score) && count_case_changes(best_) == 0)
      return;
    if (may_lack_top) {
      LineHypothesis& candidate = workspace_.candidate;
      evaluate_hypothesis(model, params.hypothesis, line_image, measured, 1, candidate);
      if (candidate.text_score - count_case_changes(candidate) >
          best_.text_score - count_case_changes(best_)) {
        std::swap(best_, candidate);
      }
    } else if (is_cjk && best_.text_score > 0) {
      refine_hypothesis(model, params, measured, workspace_);
    }
  }

  bool has_mean_score(float min_score) const {
    return best_.text_score > min_score * static_cast<float>(count_characters(best_.words));
  }

  /// Returns whether the second stage has a character that the first lacks, where there is
  /// evidence.
  bool is_foreign_text() const {
    const LineHypothesis& first = workspace_.first_stage;
    const bool is_certain =
        evidence_.cjk() >= routing_.min_certain_cjk_evidence &&
        evidence_.cjk() >= routing_.min_certain_cjk_density * first.frame_count();
    if (!has_mean_score((is_certain ? routing_.expected : thresholds_).min_mean_score))
      return false;
    const auto trained = TextView(model_.alphabet).substr(0, model_.trained_char_count);
    for (const Word& word : best_.words) {
      for (size_t i = 0; i < word.text.size(); ++i) {
        const Character& character = word.characters[i];
        if (character.confidence < thresholds_.min_foreign_confidence || !is_letter(word.text[i]) ||
            trained.find(word.text[i]) != TextView::npos) {
          continue;
        }
        const float frame = convert_frame(character.frame, best_.line, first.line);
        const int index = std::clamp(static_cast<int>(frame), 0, first.frame_count() - 2);
        if (std::max(get_foreign_probability(index), get_foreign_probability(index + 1)) >=
            thresholds_.min_frame_probability) {
          return true;
        }
      }
    }
    return false;
  }

  /// Returns the half-open ranges of frames that the encoder cannot read and was not taught.
  std::vector<FrameRange> find_unknown_ranges() const {
    const auto is_foreign = [&](int frame) {
      return frame < best_.frame_count() &&
             get_foreign_probability(frame) >= routing_.expected.min_frame_probability;
    };
    std::vector<FrameRange> ranges;
    for (int begin = 0, end; begin < best_.frame_count(); begin = end + 1) {
      for (end = begin; is_foreign(end);) ++end;
      if (end > begin && !resembles_taught_glyph(begin, end)) ranges.emplace_back(begin, end);
    }
    return ranges;
  }

  bool resembles_taught_glyph(int begin, int end) const {
    const model::ExemplarMatches& matches = best_.activations.matches;
    return !model_.memory.empty() && (matches.head_weight > 0 || matches.neighbor_offsets[begin] !=
                                                                     matches.neighbor_offsets[end]);
  }

  const model::Model& model_;
  const RecognizerParams& params_;
  const ClassifierRoutingParams& routing_;
  const RoutingThresholds& thresholds_;
  LineWorkspace& workspace_;
  LineHypothesis& best_;
  ScriptEvidence evidence_;
  bool is_dense_ = false;
};

}  // namespace

const model::SecondStage* route_by_classifier(const model::Model& model,
                                              const RecognizerParams& params, SecondStageUse use,
                                              const LineMetrics& metrics, LineWorkspace& workspace,
                                              const ClassifierRoutingParams& routing) {
  const bool is_detected = workspace.line_image.region.text_height || workspace.line_image.path;
  RoutingThresholds thresholds = is_detected ? routing.detected : routing.cropped;
  if (use == SecondStageUse::kAllLines) {
    thresholds = routing.expected;
    // The caller has named the language of this crop, and the classifier misses small diacritics.
    if (!is_detected) thresholds.min_frame_probability = thresholds.min_letter_evidence = 0;
  }
  return ClassifierRouter(model, params, routing, thresholds, workspace).route_line(metrics);
}

}  // namespace ocrfast::recognize
