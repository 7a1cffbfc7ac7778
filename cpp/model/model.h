// A recognition model: encoder, class prototypes, alphabet and taught exemplars.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/scripts.h"
#include "model/character_model.h"
#include "model/exemplar_memory.h"
#include "model/script_classifier.h"
#include "model/second_stage.h"
#include "nn/conv_network.h"
#include "nn/detection_network.h"
#include "nn/feature_map.h"
#include "nn/line_encoder.h"
#include "nn/logits.h"
#include "nn/prototypes.h"

namespace ocrfast::model {

/// What a model was trained to read. It selects the `*Params` of each stage.
enum class TextKind { kPrint, kHandwrittenDigits };

/// Where a network expects the text in its input.
struct InputGeometry {
  float top_row = 5, baseline_row = 23;
  float x_scale = 1;  ///< Columns per row of the same length in the image.

  bool operator==(const InputGeometry&) const = default;
};

/// The labels of the marker classes of core/scripts.h. The blank stands for an absent one.
struct MarkerLabels {
  int unknown = nn::kBlank, cjk = nn::kBlank, vertical = nn::kBlank;
};

/// The values that depend on the trained network. A model file may override each of them.
struct ModelParams {
  TextKind text_kind = TextKind::kPrint;
  float logit_scale = 20;  ///< A logit is this times the cosine of an embedding and a prototype.
  nn::LogitRange logit_range{};
  ExemplarParams exemplar{};
  InputGeometry geometry{};
  /// No letter is plausible in a frame whose blank logit reaches this, so most prototypes are
  /// skipped there. If absent, every frame is compared with all of them.
  std::optional<float> min_blank_logit{};
};

ModelParams get_default_params(TextKind text_kind);

/// Recognition never modifies a model, so threads may share one.
struct Model {
  /// `prototype_vectors` holds one embedding for the blank, then one per character.
  /// Throws std::invalid_argument if the sizes are inconsistent or a parameter is out of range.
  Model(std::span<const nn::LayerData> layers, std::span<const int8_t> prototype_vectors,
        std::u32string characters, const ModelParams& model_params = {});

  /// Adds a class with a zero prototype, which only the exemplar memory can make likely.
  void add_character(char32_t character);

  /// Replaces `memory`. Default-constructed `data` gives an empty memory that can be trained.
  void set_memory(KeyProjection key_projection, ExemplarData data);

  /// Declares the letters that share a class, and enables the marker classes. In a model without
  /// homoglyphs, the markers' code points are ordinary characters. Set `character_model` first.
  void set_homoglyphs(Homoglyphs groups);

  /// Returns the class of `character` or of its homoglyph, or the blank if there is none.
  int find_label(char32_t character) const {
    const size_t index = alphabet.find(homoglyphs->fold_char(character));
    return static_cast<int>((index != Text::npos ? index : alphabet.find(character)) + 1);
  }

  nn::LineEncoder encoder;
  nn::Prototypes prototypes;
  std::u32string alphabet;    ///< Class i + 1 is alphabet[i].
  size_t trained_char_count;  ///< The characters that the encoder was trained on come first.
  ModelParams params;
  ExemplarMemory memory;
  std::shared_ptr<const Homoglyphs> homoglyphs = std::make_shared<Homoglyphs>();  ///< Never null.
  /// Per label, that of its homoglyph group. Empty unless the encoder has a class for each member.
  std::vector<int> group_labels;
  MarkerLabels markers;
  std::shared_ptr<const nn::DetectionNetwork> detector;  ///< If null, only edges are searched.
  /// Null unless the encoder needs it in place of trained marker classes.
  std::shared_ptr<const ScriptClassifier> script_classifier;
  std::shared_ptr<const CharacterModel> character_model;  ///< Null unless it reads CJK text.
  std::shared_ptr<const LazySecondStage> second_stage;    ///< Null if the model has none.
};

/// The output of `compute_logits`. Reusing one for many lines avoids allocations.
struct LineActivations {
  nn::FeatureMaps features;
  nn::Logits logits;
  /// Left unchanged if the memory is not searched: reset it before reuse with another model.
  ExemplarMatches matches;
};

enum class MemoryUse {
  kApply,       ///< Search the exemplars, if there are any, and add their output to the logits.
  kSearchOnly,  ///< Fill `matches`, even without exemplars. Requires a key projection.
};

/// Encodes a normalized line, and scores each frame against the prototypes and the exemplars.
/// `columns` is as for nn::LineEncoder::encode. The result is identical on every ISA.
void compute_logits(const Model& model, std::span<const uint8_t> columns,
                    LineActivations& activations, MemoryUse memory_use = MemoryUse::kApply);

}  // namespace ocrfast::model
