#include "model/model.h"

#include <numeric>
#include <string_view>
#include <utility>
#include <vector>

#include "model/checks.h"

namespace ocrfast::model {
namespace {

constexpr double kMaxLogit = 1000;

const ModelParams& validate_params(const ModelParams& params) {
  check_range("logit_scale", params.logit_scale, 1e-3, kMaxLogit);
  params.logit_range.validate();
  const ExemplarParams& exemplar = params.exemplar;
  check_range("min_vote_cosine", exemplar.min_vote_cosine, 0, 0.99);
  check_range("new_class_logit_gap", exemplar.new_class_logit_gap, 0, kMaxLogit);
  check_range("clear_logit", exemplar.clear_logit, 0, kMaxLogit);
  check_range("cosine_per_logit", exemplar.cosine_per_logit, 0, 1);
  check_range("match_logit_offset", exemplar.match_logit_offset, -kMaxLogit, kMaxLogit);
  check_range("match_logit_scale", exemplar.match_logit_scale, 0, kMaxLogit);
  check_range("max_match_logit", exemplar.max_match_logit, 0, kMaxLogit);
  const InputGeometry& geometry = params.geometry;
  check_range("top_row", geometry.top_row, 0, nn::kLineHeight / 4);
  check_range("baseline_row", geometry.baseline_row, nn::kLineHeight / 2, nn::kLineHeight);
  check_range("x_scale", geometry.x_scale, 0.5, 2);
  check_range("min_blank_logit", params.min_blank_logit.value_or(0), 0, kMaxLogit);
  return params;
}

}  // namespace

ModelParams get_default_params(TextKind text_kind) {
  ModelParams params{.text_kind = text_kind};
  // A digit varies more between writers than a printed character does between impressions.
  if (text_kind == TextKind::kHandwrittenDigits) params.exemplar.min_vote_cosine = 0.42f;
  return params;
}

Model::Model(std::span<const nn::LayerData> layers, std::span<const int8_t> prototype_vectors,
             std::u32string characters, const ModelParams& model_params)
    : encoder(layers),
      prototypes(prototype_vectors, encoder.embedding_size(), model_params.logit_scale),
      alphabet(std::move(characters)),
      trained_char_count(alphabet.size()),
      params(validate_params(model_params)) {
  check_size("prototypes", prototype_vectors.size(),
             (alphabet.size() + 1) * encoder.embedding_size());
}

void Model::add_character(char32_t character) {
  alphabet += character;
  if (!group_labels.empty()) group_labels.push_back(prototypes.class_count());
  prototypes.set_vector(prototypes.class_count(), std::vector<int8_t>(encoder.embedding_size()), 0);
  if (memory.has_key_projection()) memory.add_class();
}

void Model::set_homoglyphs(Homoglyphs groups) {
  homoglyphs = std::make_shared<Homoglyphs>(std::move(groups));
  markers = {};
  group_labels.clear();
  if (homoglyphs->empty()) return;
  for (size_t i = 0; i < alphabet.size(); ++i) {
    if (homoglyphs->fold_char(alphabet[i]) == alphabet[i]) continue;
    if (group_labels.empty()) {
      group_labels.resize(alphabet.size() + 1);
      std::iota(group_labels.begin(), group_labels.end(), 0);
    }
    group_labels[i + 1] = find_label(alphabet[i]);
  }
  markers.unknown = find_label(kUnknownMarker);
  markers.cjk = find_label(kCjkMarker);
  // A first stage may have been tuned on this private-use character.
  if (character_model) markers.vertical = find_label(kVerticalMarker);
}

void Model::set_memory(KeyProjection key_projection, ExemplarData data) {
  const auto trained = std::u32string_view(alphabet).substr(0, trained_char_count);
  const ClassLayout classes{.trained_class_count = static_cast<int>(trained_char_count) + 1,
                            .class_count = prototypes.class_count(),
                            .space_label = static_cast<int>(trained.find(U' ') + 1)};
  memory = ExemplarMemory(std::move(key_projection), std::move(data), classes, params.exemplar);
}

void compute_logits(const Model& model, std::span<const uint8_t> columns,
                    LineActivations& activations, MemoryUse memory_use) {
  auto& [features, logits, matches] = activations;
  model.encoder.encode(columns, features);
  model.prototypes.score_frames(features.back(), logits);
  if (memory_use == MemoryUse::kApply && model.memory.empty()) return;
  model.memory.find_matches(features, logits, matches);
  if (memory_use == MemoryUse::kApply) model.memory.apply_matches(matches, logits);
}

}  // namespace ocrfast::model
