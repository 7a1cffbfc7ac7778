#include "recognize/hypothesis.h"

#include <algorithm>

#include "decode/greedy.h"
#include "recognize/postprocessing.h"
#include "recognize/text_score.h"

namespace ocrfast::recognize {
namespace {

void raise_homoglyph_confidence(const decode::Lattice& lattice, const HomoglyphParams& params,
                                Character& character) {
  const auto candidates = lattice[static_cast<int>(character.frame + 0.5f)];
  for (const decode::LabelCandidate& alternative : candidates.subspan(1)) {
    const float pair_probability = candidates[0].probability + alternative.probability;
    if (alternative.label != nn::kBlank && pair_probability > params.min_pair_probability) {
      character.confidence =
          std::max(character.confidence, params.confidence_factor * pair_probability);
    }
  }
}

/// Returns the metrics for which `normalize_line` puts the text on the rows of `geometry`.
LineMetrics apply_input_geometry(LineMetrics metrics, const model::InputGeometry& geometry) {
  if (geometry == model::InputGeometry{kTopRow, kBaselineRow}) return metrics;
  const float top = metrics.top;
  const float row_height = metrics.height() / (geometry.baseline_row - geometry.top_row);
  metrics.top = top + (kTopRow - geometry.top_row) * row_height;
  metrics.baseline = top + (kBaselineRow - geometry.top_row) * row_height;
  return metrics;
}

void fill_lattice(const model::Model& model, float margin, LineHypothesis& hypothesis) {
  model::LineActivations& activations = hypothesis.activations;
  if (model.params.min_blank_logit && !model.memory.has_key_projection()) {
    model.encoder.encode(hypothesis.line.columns, activations.features);
    hypothesis.lattice.search(model.prototypes, activations.features.back(),
                              *model.params.min_blank_logit, margin);
  } else {
    model::compute_logits(model, hypothesis.line.columns, activations);
    hypothesis.lattice.fill(activations.logits, margin);
  }
  if (!model.group_labels.empty()) hypothesis.lattice.merge_labels(model.group_labels);
}

/// Divides each run of frames of `label` into characters, so that it counts like text of its width.
void split_marker_runs(int label, float frames_per_char, decode::Lattice& lattice) {
  for (int begin = 0, end; begin < lattice.frame_count(); begin = end + 1) {
    for (end = begin; end < lattice.frame_count() && lattice[end][0].label == label;) ++end;
    const int length = end - begin;
    const int char_count = static_cast<int>(static_cast<float>(length + 2) / frames_per_char);
    for (int i = 1; i < char_count; ++i) lattice.force_blank(begin + length * i / char_count);
  }
}

void extract_markers(const model::MarkerLabels& markers, const HypothesisParams& params,
                     LineHypothesis& hypothesis) {
  decode::Lattice& lattice = hypothesis.lattice;
  hypothesis.cjk_frame_count = markers.cjk ? lattice.merge_into_blank(markers.cjk) : 0;
  hypothesis.is_vertical = markers.vertical && lattice.merge_into_blank(markers.vertical) > 0;
  if (markers.unknown) split_marker_runs(markers.unknown, params.frames_per_char, lattice);
}

}  // namespace

void evaluate_hypothesis(const model::Model& model, const HypothesisParams& params,
                         const image::LineImage& line, const LineMetrics& metrics, float x_scale,
                         LineHypothesis& hypothesis) {
  hypothesis.metrics = metrics;
  hypothesis.metrics.top = std::min(metrics.top, metrics.baseline - params.min_text_height);
  const model::InputGeometry& geometry = model.params.geometry;
  LineMetrics input_metrics = hypothesis.metrics;
  input_metrics.baseline += params.descender_depth * input_metrics.height();
  normalize_line(line.pixels, apply_input_geometry(input_metrics, geometry),
                 x_scale * geometry.x_scale, hypothesis.line, params.normalization);
  fill_lattice(model, params.lattice_margin, hypothesis);
  extract_markers(model.markers, params, hypothesis);
  const auto update_words = [&] {
    hypothesis.words = decode::decode_greedy(hypothesis.lattice, model.alphabet);
  };
  update_words();
  // A detected line has a wide gap only where a leader bridges it.
  if (line.region.text_height &&
      suppress_leaders(hypothesis.words, params.min_leader_frames, hypothesis.lattice)) {
    update_words();
  }
  if (params.homoglyphs && count_characters(hypothesis.words) == 1) {
    raise_homoglyph_confidence(hypothesis.lattice, *params.homoglyphs,
                               hypothesis.words[0].characters[0]);
  }
  hypothesis.text_score = compute_text_score(hypothesis.words);
}

void mark_unknown_frames(const model::Model& model, const HypothesisParams& params,
                         std::span<const std::pair<int, int>> ranges, LineHypothesis& hypothesis) {
  decode::Lattice& lattice = hypothesis.lattice;
  const int space_label = model.find_label(U' ');
  for (const auto& [begin, end] : ranges) {
    for (int frame = begin; frame < end; ++frame) {
      const bool is_space = lattice[frame][0].label == space_label;
      lattice.force_label(frame, is_space ? space_label : model.markers.unknown);
    }
  }
  split_marker_runs(model.markers.unknown, params.frames_per_char, lattice);
  hypothesis.words = decode::decode_greedy(lattice, model.alphabet);
  hypothesis.text_score = compute_text_score(hypothesis.words);
}

float compute_char_capacity(const LineHypothesis& hypothesis, const HypothesisParams& params) {
  return static_cast<float>(hypothesis.text_frame_count()) / params.frames_per_char;
}

}  // namespace ocrfast::recognize
