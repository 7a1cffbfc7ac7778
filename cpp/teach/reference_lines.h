// Lines in many fonts, whose recognition must not change through teaching.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/model.h"
#include "simd/aligned.h"

namespace ocrfast::teach {

/// How similar the reference lines are to a model's exemplars.
struct ReferenceSimilarity {
  /// Slightly above the similarity that other fonts reach; see model::ExemplarData.
  float similarity_threshold = 1;
  /// Per line, for weighted sampling. Lines whose characters are near exemplars weigh most.
  std::vector<float> cumulative_weights;
};

/// Immutable, so all models that are taught from one encoder share one.
class ReferenceLines {
 public:
  /// `model` must have a key projection. `lines` holds at least one encoder input.
  ReferenceLines(const model::Model& model, std::vector<simd::Buffer<uint8_t>> lines);

  std::span<const uint8_t> get_columns(size_t line_index) const { return lines_[line_index]; }

  /// Raises each reference character's entry in `max_cosines` to its highest cosine with any of the
  /// concatenated `exemplar_keys`. An empty `max_cosines` is first filled with zeros.
  void update_max_cosines(std::span<const int8_t> exemplar_keys,
                          std::vector<float>& max_cosines) const;

  /// `max_cosines` is the output of `update_max_cosines`.
  ReferenceSimilarity compute_similarity(std::span<const float> max_cosines) const;

 private:
  std::vector<simd::Buffer<uint8_t>> lines_;
  nn::FeatureMap char_keys_;             ///< The keys of the characters of all lines.
  std::vector<size_t> char_offsets_{0};  ///< Per line, and one past the last, into `char_keys_`.
};

}  // namespace ocrfast::teach
