// Clusters the characters of many lines by shape, so that a review can cover each shape once.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "image/image.h"
#include "model/model.h"

namespace ocrfast::teach {

/// Each vector has one element per glyph of a line.
struct ClusteredGlyphs {
  std::vector<int32_t> cluster_indices;
  std::vector<float> confidences;
  std::vector<float> exemplar_cosines;  ///< The highest cosine with a taught exemplar.
};

/// Leader clustering (Hartigan, 1975): a glyph joins the nearest cluster, or starts a new one.
class GlyphClusterer {
 public:
  /// `model` must have a key projection.
  explicit GlyphClusterer(model::Model model) : model_(std::move(model)) {}

  /// Clusters the glyphs in the image of one line. The number of cluster exemplars is bounded, and
  /// so is the time per glyph.
  ClusteredGlyphs add_line(const image::Image& image);

 private:
  int32_t assign_cluster(const nn::FeatureMap& keys, int frame);

  model::Model model_;
  nn::Prototypes cluster_exemplars_;
  std::vector<int32_t> exemplar_clusters_;  ///< The cluster index of each cluster exemplar.
  int32_t cluster_count_ = 0;
  nn::Logits cosines_;
};

}  // namespace ocrfast::teach
