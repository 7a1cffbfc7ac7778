#include "recognize/cascade.h"

#include <algorithm>
#include <span>
#include <utility>
#include <variant>

#include "core/scripts.h"
#include "recognize/augmentation_voting.h"
#include "recognize/classifier_routing.h"
#include "recognize/params.h"
#include "recognize/retries.h"

namespace ocrfast::recognize {
namespace {

void run_second_stage(const model::Model& model, const RecognizerParams& params,
                      const LineMetrics& metrics, LineWorkspace& workspace) {
  evaluate_hypothesis(model, params.hypothesis, workspace.line_image, metrics, 1, workspace.best);
  refine_hypothesis(model, params, metrics, workspace);
}

bool is_uncertain(const LineHypothesis& hypothesis, const RecognizerParams& params) {
  const auto char_count = static_cast<float>(count_characters(hypothesis.words));
  return hypothesis.text_score < params.cascade.max_uncertain_mean_score * char_count ||
         hypothesis.text_score < params.cascade.max_uncertain_fill_fraction *
                                     compute_char_capacity(hypothesis, params.hypothesis);
}

bool has_cjk_text(const LineHypothesis& hypothesis) {
  return std::ranges::any_of(
      hypothesis.words, [](const Word& word) { return std::ranges::any_of(word.text, is_cjk); });
}

}  // namespace

void refine_hypothesis(const model::Model& model, const RecognizerParams& params,
                       const LineMetrics& metrics, LineWorkspace& workspace) {
  if (const auto* voting = std::get_if<VotingParams>(&params.refinement)) {
    vote_over_augmentations(model, params.hypothesis, *voting, metrics, workspace);
  } else if (const auto* retries = std::get_if<RetryParams>(&params.refinement)) {
    retry_normalization(model, params, *retries, metrics, workspace);
  }
}

bool needs_second_stage(const model::Model& model, const decode::LanguageHint& hint) {
  if (hint.languages == decode::kAllLanguages) return false;
  const auto is_native = [&](char32_t letter) { return model.find_label(letter) != nn::kBlank; };
  const std::span<const decode::Language> languages = decode::list_languages();
  for (size_t i = 0; i < languages.size(); ++i) {
    if ((hint.languages >> i & 1) && (languages[i].script != Script::kLatin ||
                                      !std::ranges::all_of(languages[i].letters, is_native))) {
      return true;
    }
  }
  return false;
}

void merge_stages(const model::Model& model, const CascadeParams& params,
                  LineWorkspace& workspace) {
  if (model.script_classifier) merge_first_stage_words(model, params.merging, workspace);
  if (model.memory.empty()) return;
  overlay_taught_characters(model, workspace.first_stage, workspace.best, params.taught_overlay,
                            workspace.network);
}

const model::SecondStage* run_cascade(const model::Model& model, const RecognizerParams& params,
                                      SecondStageUse use, const LineMetrics& metrics,
                                      LineWorkspace& workspace) {
  LineHypothesis &best = workspace.best, &candidate = workspace.candidate;
  if (!model.second_stage) use = SecondStageUse::kNever;
  if (use != SecondStageUse::kNever && model.script_classifier) {
    return route_by_classifier(model, params, use, metrics, workspace);
  }
  if (use == SecondStageUse::kAllLines && model.memory.empty()) {
    const model::SecondStage& stage = model.second_stage->get();
    run_second_stage(stage.model, adapt_params_to_cjk(params), metrics, workspace);
    return &stage;
  }

  const auto indicates_cjk = [&](const LineHypothesis& hypothesis) {
    return use != SecondStageUse::kNever &&
           (hypothesis.cjk_frame_count >= params.cascade.min_cjk_frame_count ||
            (!model.memory.empty() && has_cjk_text(hypothesis)));
  };
  evaluate_hypothesis(model, params.hypothesis, workspace.line_image, metrics, 1, best);
  candidate.cjk_frame_count = 0, candidate.words.clear();
  const bool is_refined = !indicates_cjk(best);
  if (is_refined) refine_hypothesis(model, params, metrics, workspace);
  // CJK characters add nothing to the first stage's text score, so a retry that finds them loses.
  const bool is_in_retry =
      !indicates_cjk(best) && indicates_cjk(candidate) && is_uncertain(best, params);
  if (!indicates_cjk(best) && !is_in_retry &&
      !(use == SecondStageUse::kUncertainLines && is_uncertain(best, params))) {
    return nullptr;
  }

  const model::SecondStage& stage = model.second_stage->get();
  const LineMetrics second_metrics = is_in_retry ? candidate.metrics : metrics;
  std::swap(best, workspace.first_stage);
  run_second_stage(stage.model, adapt_params_to_cjk(params), second_metrics, workspace);
  const float gain = best.text_score - workspace.first_stage.text_score;
  if (gain > params.cascade.min_score_gain ||
      (has_cjk_text(best) && indicates_cjk(workspace.first_stage) && best.text_score > 0)) {
    return &stage;
  }
  std::swap(best, workspace.first_stage);
  if (!is_refined) refine_hypothesis(model, params, metrics, workspace);
  return nullptr;
}

}  // namespace ocrfast::recognize
