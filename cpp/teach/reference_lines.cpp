#include "teach/reference_lines.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "simd/isa.h"
#include "simd/kernels/logits.h"

namespace ocrfast::teach {
namespace {

/// The similarity threshold is this far above the 90th percentile of the reference lines.
constexpr float kSimilarityMargin = 0.085f;
constexpr float kMaxSimilarityThreshold = 0.75f;

/// The mean cosine of a line with fewer characters is too noisy to use.
constexpr size_t kMinReferenceCharCount = 8;

/// A character's sampling weight is the cube of its cosine's excess over this.
constexpr float kUnaffectedCosine = 0.4f;
constexpr float kMinCosineExcess = 0.01f;

constexpr int kCharBatchSize = 48;

}  // namespace

ReferenceLines::ReferenceLines(const model::Model& model, std::vector<simd::Buffer<uint8_t>> lines)
    : lines_(std::move(lines)) {
  const int key_size = model.memory.key_projection().key_size();
  model::LineActivations activations;
  const model::ExemplarMatches& matches = activations.matches;
  std::vector<uint8_t> keys;
  for (const simd::Buffer<uint8_t>& columns : lines_) {
    model::compute_logits(model, columns, activations, model::MemoryUse::kSearchOnly);
    for (int frame : matches.char_frames) {
      keys.insert(keys.end(), matches.keys.at(frame), matches.keys.at(frame) + key_size);
    }
    char_offsets_.push_back(char_offsets_.back() + matches.char_frames.size());
  }
  char_keys_.reset(static_cast<int>(char_offsets_.back()), 1, key_size, 0, 0);
  std::ranges::copy(keys, char_keys_.at(0));
}

void ReferenceLines::update_max_cosines(std::span<const int8_t> exemplar_keys,
                                        std::vector<float>& max_cosines) const {
  max_cosines.resize(char_keys_.width());
  if (exemplar_keys.empty()) return;
  const auto find_max = simd::get_kernels<simd::LogitKernels>().find_max;
  const nn::Prototypes exemplars(exemplar_keys, char_keys_.channels(), 1);
  nn::Logits cosines;
  for (int i = 0; i < char_keys_.width(); ++i) {
    if (i % kCharBatchSize == 0) exemplars.score_frames(char_keys_, cosines, i, kCharBatchSize);
    max_cosines[i] =
        std::max(max_cosines[i], find_max(cosines.row(i % kCharBatchSize), cosines.stride));
  }
}

ReferenceSimilarity ReferenceLines::compute_similarity(std::span<const float> max_cosines) const {
  ReferenceSimilarity result;
  std::vector<float> mean_cosines{0};
  float cumulative_weight = 0;
  for (size_t line = 0; line < lines_.size(); ++line) {
    const size_t char_count = char_offsets_[line + 1] - char_offsets_[line];
    float sum = 0;
    for (float cosine : max_cosines.subspan(char_offsets_[line], char_count)) {
      const float excess = std::max(cosine - kUnaffectedCosine, kMinCosineExcess);
      sum += cosine;
      cumulative_weight += excess * excess * excess;
    }
    result.cumulative_weights.push_back(cumulative_weight);
    if (char_count >= kMinReferenceCharCount) {
      mean_cosines.push_back(sum / static_cast<float>(char_count));
    }
  }
  const auto percentile = mean_cosines.begin() + std::ssize(mean_cosines) * 9 / 10;
  std::ranges::nth_element(mean_cosines, percentile);
  result.similarity_threshold = std::min(*percentile + kSimilarityMargin, kMaxSimilarityThreshold);
  return result;
}

}  // namespace ocrfast::teach
