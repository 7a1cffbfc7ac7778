#include "teach/exemplar_selection.h"

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "model/key_projection.h"
#include "nn/prototypes.h"

namespace ocrfast::teach {
namespace {

// Exemplars cost recognition time, so their number is limited in two stages.

/// Above this count, a correctly predicted character is added only if it is unlike all exemplars.
constexpr int kCorrectFrameBudget = 900;

/// Above this count, plus kBudgetPerLine for each taught line, only new lines add exemplars.
constexpr int kMispredictedFrameBudget = 1200, kBudgetPerLine = 2;

/// The cosines of keys that are nearly identical, similar, and just related.
constexpr float kIdenticalCosine = 0.95f, kSimilarCosine = 0.75f, kRelatedCosine = 0.55f;

/// A frame becomes an exemplar if its cosine with every exemplar is below the returned value.
float get_novelty_threshold(const FrameTarget& target, SampleUse sample_use,
                            int64_t taught_line_count, const model::ExemplarMemory& memory) {
  const bool is_new = sample_use == SampleUse::kNew;
  if (target.is_mispredicted &&
      memory.size() < kMispredictedFrameBudget + kBudgetPerLine * taught_line_count) {
    return is_new ? kIdenticalCosine : kSimilarCosine;
  }
  const bool is_character = target.label != nn::kBlank && target.label != memory.space_label();
  if (!is_new || !(is_character || target.is_mispredicted)) return 0;
  return target.is_mispredicted || memory.size() < kCorrectFrameBudget ? kSimilarCosine
                                                                       : kRelatedCosine;
}

}  // namespace

void add_exemplars(const LogitGradient& gradient, int64_t sample_id, SampleUse sample_use,
                   int64_t taught_line_count, model::ExemplarMatches& matches,
                   model::ExemplarMemory& memory) {
  std::vector<model::ExemplarMatches::Neighbor> neighbors;
  std::vector<size_t> neighbor_offsets{0};
  nn::Prototypes added;  // `matches.max_cosines` does not cover these.
  const auto compute_max_added_cosine = [&](int frame) {
    added.score_frames(matches.keys, matches.scratch, frame, 1);
    const float* cosines = matches.scratch.row(0);
    return *std::max_element(cosines, cosines + added.class_count());
  };
  for (int frame = 0; frame < matches.keys.width(); ++frame) {
    const auto existing = matches.get_neighbors(frame);
    neighbors.insert(neighbors.end(), existing.begin(), existing.end());
    const FrameTarget target = gradient.find_target(frame);
    const float threshold = get_novelty_threshold(target, sample_use, taught_line_count, memory);
    if (matches.max_cosines[frame] < threshold &&
        (added.class_count() == 0 || compute_max_added_cosine(frame) < threshold)) {
      neighbors.push_back({memory.size(), 1});
      const std::vector<int8_t> key = model::get_signed_key(matches.keys, frame);
      added.set_vector(added.class_count(), key, 1);
      memory.add_exemplar(key, sample_id, target.label);
    }
    neighbor_offsets.push_back(neighbors.size());
  }
  matches.neighbors = std::move(neighbors);
  matches.neighbor_offsets = std::move(neighbor_offsets);
}

}  // namespace ocrfast::teach
