// The result of teaching, and its effect on a model's logits.
//
// Two terms are added to the encoder's logits. Exemplars, which are frames of taught lines, vote on
// the frames near them in key space, so one sample affects one glyph shape. On a line that is
// similar to the taught typeface as a whole, a linear head fitted to it applies to every frame.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "model/key_projection.h"
#include "nn/feature_map.h"
#include "nn/logits.h"
#include "nn/prototypes.h"

namespace ocrfast::model {

/// The number of classes that one exemplar can vote on.
constexpr int kVotesPerExemplar = 6;

/// The bound on the absolute value of a vote or a head weight.
constexpr float kMaxWeight = 1e3f;

/// Relates key cosines to the logits of one network. The defaults were fitted to the print model.
struct ExemplarParams {
  /// An exemplar votes on a frame only if the cosine of their keys exceeds this.
  float min_vote_cosine = 0.45f;
  /// Before voting, a class that the encoder lacks is this many logits below a frame's maximum.
  float new_class_logit_gap = 10;
  /// A character with a higher logit is read clearly, and counts against enabling the head.
  float clear_logit = 15.5f;
  /// The change of a character's similarity per logit below `clear_logit`.
  float cosine_per_logit = 0.015f;
  /// For confidence, a cosine with an exemplar is equivalent to the prototype logit
  /// min(match_logit_offset + match_logit_scale * cosine, max_match_logit). By default, 0.42
  /// corresponds to an unknown shape and 0.8 to a clearly read character.
  float match_logit_offset = 4;
  float match_logit_scale = 16;
  float max_match_logit = 17;
};

/// The trainable state, as it is stored in a model file.
struct ExemplarData {
  // Per exemplar:
  std::vector<int8_t> keys;
  std::vector<int64_t> sample_ids;
  std::vector<int32_t> labels;       ///< The frame's true class, which may be the blank.
  std::vector<int32_t> vote_labels;  ///< kVotesPerExemplar each.
  std::vector<float> votes;          ///< kVotesPerExemplar each, in logits.
  std::vector<float> vote_squared_gradient_sums;  ///< AdaGrad state.
  // Per class:
  std::vector<float> head;                        ///< One weight per key element, then a bias.
  std::vector<float> head_squared_gradient_sums;  ///< AdaGrad state.

  /// From 0 to 1; 0 until enough characters have been taught to fit the head.
  float max_head_weight = 0;
  /// The line similarity (a mean cosine) at which the head weight is half of its maximum.
  float similarity_threshold = 1;
};

/// The nearest exemplars of each frame of one line.
struct ExemplarMatches {
  struct Neighbor {
    int32_t exemplar_index;
    float weight;  ///< Above 0, and 1 for an identical key.
  };

  nn::FeatureMap keys;
  std::vector<float> max_cosines;         ///< Per frame, the highest cosine with an exemplar.
  std::vector<float> max_encoder_logits;  ///< Per frame, the highest logit before any vote.
  std::vector<int> char_frames;  ///< Where the encoder alone predicts neither blank nor space.
  std::vector<Neighbor> neighbors;
  std::vector<size_t> neighbor_offsets;  ///< Per frame, and one past the last, into `neighbors`.
  float head_weight = 0;                 ///< The gate of the linear head, from 0 to 1.
  nn::Logits scratch;

  std::span<const Neighbor> get_neighbors(int frame) const {
    return {neighbors.data() + neighbor_offsets[frame],
            neighbors.data() + neighbor_offsets[frame + 1]};
  }
};

/// How the memory contributed to one recognized character.
struct SampleAttribution {
  /// Replaces the character's logit in confidence estimation: its similarity to a prototype or an
  /// exemplar, which the voted logits do not measure.
  float max_logit;
  /// The taught sample that supports the character most, if any does enough.
  std::optional<int64_t> sample_id;
};

/// The class indices of the model that owns a memory.
struct ClassLayout {
  int trained_class_count = 0;  ///< Later classes were added by teaching.
  int class_count = 0;
  int space_label = nn::kBlank;  ///< The blank, if the encoder has no class for the space.
};

/// The const methods are safe to call from any number of threads.
class ExemplarMemory {
 public:
  /// An empty memory without a key projection.
  ExemplarMemory() = default;

  /// Throws std::invalid_argument if `data` has inconsistent sizes or a value out of range.
  ExemplarMemory(KeyProjection key_projection, ExemplarData data, const ClassLayout& classes,
                 const ExemplarParams& params);

  bool empty() const { return data_.sample_ids.empty(); }
  bool has_key_projection() const { return key_projection_.key_size() > 0; }
  int size() const { return exemplars_.class_count(); }
  int space_label() const { return classes_.space_label; }
  const ExemplarData& data() const { return data_; }
  const KeyProjection& key_projection() const { return key_projection_; }

  /// Finds each frame's neighbors and the line's head weight, and initializes the logits of the
  /// classes that teaching added. Requires a key projection.
  void find_matches(const nn::FeatureMaps& features, nn::Logits& logits,
                    ExemplarMatches& matches) const;

  /// Adds the head's output and the neighbors' votes to `logits`.
  void apply_matches(ExemplarMatches& matches, nn::Logits& logits) const;

  /// Attributes the character `observed` at `frame`. Returns nothing if the memory is empty or did
  /// not affect that frame.
  std::optional<SampleAttribution> attribute_sample(const ExemplarMatches& matches,
                                                    std::u32string_view alphabet, int frame,
                                                    char32_t observed) const;

  // Training. These keep the quantized copies of the keys and the head consistent with `data()`.

  /// Adds a class with zero head weights.
  void add_class();

  /// Adds an exemplar without votes.
  void add_exemplar(std::span<const int8_t> key, int64_t sample_id, int label);

  /// Adds `change` to an exemplar's vote on `label`. If it has no vote on that class, the change
  /// replaces its vote of least magnitude, provided that the change is larger.
  void add_vote(size_t exemplar_index, int label, float change);

  /// Subtracts `step_size * gradient` from the head's weights and bias for `label`.
  void update_head(int label, std::span<const float> gradient, float step_size);

  std::span<float> vote_squared_gradient_sums() { return data_.vote_squared_gradient_sums; }
  std::span<float> head_squared_gradient_sums() { return data_.head_squared_gradient_sums; }
  void set_max_head_weight(float weight) { data_.max_head_weight = weight; }
  void set_similarity_threshold(float threshold) { data_.similarity_threshold = threshold; }

 private:
  float compute_head_weight(const ExemplarMatches& matches) const;
  void quantize_head(int label);

  KeyProjection key_projection_;
  ExemplarData data_;
  ClassLayout classes_;
  ExemplarParams params_;
  nn::Prototypes exemplars_, head_;
  std::vector<float> head_bias_;
};

}  // namespace ocrfast::model
