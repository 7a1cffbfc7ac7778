#include "teach/glyph_clustering.h"

#include <algorithm>

#include "decode/confidence.h"
#include "recognize/recognizer.h"
#include "simd/isa.h"
#include "simd/kernels/gemm.h"
#include "teach/aligned_sample.h"

namespace ocrfast::teach {
namespace {

/// A glyph joins a cluster if its cosine with one of the cluster's exemplars is at least this.
constexpr float kSameClusterCosine = 0.55f;

/// Below this cosine it also becomes an exemplar, because a glyph's key varies with its offset from
/// the frame boundaries.
constexpr float kSameExemplarCosine = 0.65f;

constexpr int kMaxClusterExemplars = 16384;

}  // namespace

ClusteredGlyphs GlyphClusterer::add_line(const image::Image& image) {
  recognize::Recognizer recognizer(model_);
  recognize::LineHypothesis* best = recognizer.find_best_hypothesis(image, get_full_region(image));
  if (!best) return {};
  model::LineActivations& activations = best->activations;
  model::ExemplarMatches& matches = activations.matches;
  // Recognition skips an empty memory, but the keys are needed here.
  if (model_.memory.empty()) {
    model_.memory.find_matches(activations.features, activations.logits, matches);
  }
  const int frame_count = best->frame_count();
  ClusteredGlyphs glyphs;
  std::vector<bool> is_covered(frame_count);
  const auto add_glyph = [&](int frame, float confidence) {
    glyphs.cluster_indices.push_back(assign_cluster(matches.keys, frame));
    glyphs.confidences.push_back(confidence);
    glyphs.exemplar_cosines.push_back(matches.max_cosines[frame]);
    for (int i = std::max(frame - 1, 0); i <= std::min(frame + 1, frame_count - 1); ++i) {
      is_covered[i] = true;
    }
  };
  const auto get_max_confidence = [&](int frame) {
    if (matches.max_cosines[frame] > kSameExemplarCosine) return 1.0f;
    return decode::get_max_confidence(matches.max_encoder_logits[frame], model_.params.logit_range);
  };
  for (const Word& word : best->words) {
    for (const Character& character : word.characters) {
      const int frame = std::min(static_cast<int>(character.frame + 0.5f), frame_count - 1);
      add_glyph(frame, std::min(character.confidence, get_max_confidence(frame)));
    }
  }
  // An unknown symbol may be skipped as an icon, but with a lower blank logit than a real gap has.
  for (int frame = 1; frame + 1 < frame_count; ++frame) {
    const float* logit = &matches.max_encoder_logits[frame];
    const bool is_local_minimum = logit[0] <= std::min(logit[-1], logit[1]);
    if (!is_covered[frame] && is_local_minimum && get_max_confidence(frame) < 1) {
      add_glyph(frame, get_max_confidence(frame));
    }
  }
  return glyphs;
}

int32_t GlyphClusterer::assign_cluster(const nn::FeatureMap& keys, int frame) {
  const int exemplar_count = cluster_exemplars_.class_count();
  int32_t cluster_index = 0;
  float cosine = -1;
  if (exemplar_count > 0) {
    cluster_exemplars_.score_frames(keys, cosines_, frame, 1);
    simd::Buffer<int32_t> top_indices(cosines_.stride);
    simd::get_kernels<simd::GemmKernels>().find_top_indices(cosines_.row(0), cosines_.stride, 1e-3f,
                                                            top_indices.data());
    cluster_index = exemplar_clusters_[top_indices[0]];
    cosine = cosines_.row(0)[top_indices[0]];
  }
  if (cosine >= kSameExemplarCosine || exemplar_count == kMaxClusterExemplars) return cluster_index;
  if (cosine < kSameClusterCosine) cluster_index = cluster_count_++;
  cluster_exemplars_.set_vector(exemplar_count, model::get_signed_key(keys, frame), 1);
  exemplar_clusters_.push_back(cluster_index);
  return cluster_index;
}

}  // namespace ocrfast::teach
