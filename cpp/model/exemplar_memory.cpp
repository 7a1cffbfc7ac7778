#include "model/exemplar_memory.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "model/checks.h"
#include "simd/aligned.h"
#include "simd/isa.h"
#include "simd/kernels/gemm.h"
#include "simd/kernels/logits.h"

namespace ocrfast::model {
namespace {

/// An exemplar votes only if its cosine is within this distance of the nearest exemplar's.
constexpr float kMaxCosineGap = 0.3f;

/// The fraction of the encoder's logits that the head replaces at a head weight of 1.
constexpr float kReplacedFraction = 0.5f;

/// The head weight rises from 0 to its maximum over this range of line similarity.
constexpr float kSimilarityRampWidth = 0.05f;

/// Subtracted from a line's sum of cosines, since a few characters can be similar by chance.
constexpr float kChanceCosine = 0.1f;

/// Limits the similarity that a character gains from a logit below `clear_logit`.
constexpr float kMaxLogitDeficit = 2;

/// A character is attributed to a sample only above this weighted support.
constexpr float kMinSupport = 0.4f;

/// The number of frames whose cosines fit the cache together.
constexpr int kFrameBatchSize = 24;

/// Error messages use the array names of the model file, in which "efforts" are the AdaGrad
/// squared gradient sums, and "gate" is (max_head_weight, similarity_threshold).
void validate_data(const ExemplarData& data, size_t key_size, int class_count) {
  const size_t count = data.sample_ids.size();
  check_size("taught.keys", data.keys.size(), count * key_size);
  check_size("taught.labels", data.labels.size(), count);
  check_size("taught.vote_labels", data.vote_labels.size(), count * kVotesPerExemplar);
  check_size("taught.votes", data.votes.size(), count * kVotesPerExemplar);
  check_size("taught.vote_efforts", data.vote_squared_gradient_sums.size(), count);
  check_size("taught.head", data.head.size(), class_count * (key_size + 1));
  check_size("taught.head_efforts", data.head_squared_gradient_sums.size(), class_count);
  check_all_in_range("taught.labels", data.labels, 0, class_count - 1);
  check_all_in_range("taught.vote_labels", data.vote_labels, 0, class_count - 1);
  check_all_in_range("taught.votes", data.votes, -kMaxWeight, kMaxWeight);
  check_all_in_range("taught.head", data.head, -kMaxWeight, kMaxWeight);
  check_all_in_range("taught.vote_efforts", data.vote_squared_gradient_sums, 0, 1e30f);
  check_all_in_range("taught.head_efforts", data.head_squared_gradient_sums, 0, 1e30f);
  check_range("taught.gate[0]", data.max_head_weight, 0, 1);
  check_range("taught.gate[1]", data.similarity_threshold, -1, 2);
}

}  // namespace

ExemplarMemory::ExemplarMemory(KeyProjection key_projection, ExemplarData data,
                               const ClassLayout& classes, const ExemplarParams& params)
    : key_projection_(std::move(key_projection)),
      data_(std::move(data)),
      classes_(classes),
      params_(params) {
  const int key_size = key_projection_.key_size();
  if (empty() && data_.head.empty()) {
    data_.head.resize(static_cast<size_t>(classes.class_count) * (key_size + 1));
    data_.head_squared_gradient_sums.resize(classes.class_count);
  }
  validate_data(data_, key_size, classes.class_count);
  exemplars_ = nn::Prototypes(data_.keys, key_size, 1);
  for (int label = 0; label < classes.class_count; ++label) quantize_head(label);
}

void ExemplarMemory::find_matches(const nn::FeatureMaps& features, nn::Logits& logits,
                                  ExemplarMatches& matches) const {
  const auto& kernels = simd::get_kernels<simd::LogitKernels>();
  const float min_cosine = params_.min_vote_cosine;
  simd::Buffer<int32_t> indices(size() + simd::kPanelWidth);
  nn::Logits& scratch = matches.scratch;
  key_projection_.project_features(features, matches.keys);
  matches.max_cosines.assign(logits.frame_count, 0);
  matches.max_encoder_logits.resize(logits.frame_count);
  matches.char_frames.clear();
  matches.neighbors.clear();
  matches.neighbor_offsets.assign(1, 0);
  for (int frame = 0; frame < logits.frame_count; ++frame) {
    if (size() > 0) {
      if (frame % kFrameBatchSize == 0) {
        exemplars_.score_frames(matches.keys, scratch, frame, kFrameBatchSize);
      }
      const float* cosines = scratch.row(frame % kFrameBatchSize);
      const float max_cosine = kernels.find_max(cosines, scratch.stride);
      matches.max_cosines[frame] = max_cosine;
      if (max_cosine > min_cosine) {
        const float threshold = std::max(min_cosine, max_cosine - kMaxCosineGap);
        const float gain = (max_cosine - min_cosine) / (1 - min_cosine) / (max_cosine - threshold);
        const int count =
            kernels.find_indices_above(cosines, scratch.stride, threshold, indices.data());
        for (int32_t index : std::span(indices).first(count)) {
          matches.neighbors.push_back({index, (cosines[index] - threshold) * gain});
        }
      }
    }
    matches.neighbor_offsets.push_back(matches.neighbors.size());

    float* row = logits.row(frame);
    const float max_logit = kernels.find_max(row, logits.stride);
    matches.max_encoder_logits[frame] = max_logit;
    if (max_logit > row[nn::kBlank] && max_logit > row[classes_.space_label]) {
      matches.char_frames.push_back(frame);
    }
    std::fill(row + classes_.trained_class_count, row + logits.class_count,
              max_logit - params_.new_class_logit_gap);
  }
  matches.head_weight = compute_head_weight(matches);
}

float ExemplarMemory::compute_head_weight(const ExemplarMatches& matches) const {
  // Characters that the encoder reads clearly need a higher cosine: the head can gain little there.
  float sum = -kChanceCosine;
  for (int frame : matches.char_frames) {
    const float logit_deficit =
        std::min(params_.clear_logit - matches.max_encoder_logits[frame], kMaxLogitDeficit);
    sum += matches.max_cosines[frame] + params_.cosine_per_logit * logit_deficit;
  }
  const float similarity =
      sum / static_cast<float>(std::max<size_t>(matches.char_frames.size(), 1));
  const float gate = 0.5f + (similarity - data_.similarity_threshold) / kSimilarityRampWidth;
  return data_.max_head_weight * std::clamp(gate, 0.0f, 1.0f);
}

void ExemplarMemory::apply_matches(ExemplarMatches& matches, nn::Logits& logits) const {
  const auto blend = simd::get_kernels<simd::LogitKernels>().blend;
  const float head_weight = matches.head_weight;
  for (int frame = 0; frame < logits.frame_count; ++frame) {
    float* row = logits.row(frame);
    if (head_weight > 0) {
      if (frame % kFrameBatchSize == 0) {
        head_.score_frames(matches.keys, matches.scratch, frame, kFrameBatchSize);
      }
      blend(row, logits.stride, 1 - kReplacedFraction * head_weight,
            matches.scratch.row(frame % kFrameBatchSize), head_bias_.data(), head_weight);
    }
    for (const auto [exemplar_index, weight] : matches.get_neighbors(frame)) {
      const size_t begin = size_t{kVotesPerExemplar} * exemplar_index;
      for (size_t i = begin; i < begin + kVotesPerExemplar; ++i) {
        row[data_.vote_labels[i]] += weight * data_.votes[i];
      }
    }
  }
}

std::optional<SampleAttribution> ExemplarMemory::attribute_sample(const ExemplarMatches& matches,
                                                                  std::u32string_view alphabet,
                                                                  int frame,
                                                                  char32_t observed) const {
  if (empty()) return std::nullopt;
  const auto neighbors = matches.get_neighbors(frame);
  if (matches.head_weight == 0 && neighbors.empty()) return std::nullopt;

  const float match_logit =
      std::min(params_.match_logit_offset + params_.match_logit_scale * matches.max_cosines[frame],
               params_.max_match_logit);
  SampleAttribution attribution{std::max(matches.max_encoder_logits[frame], match_logit), {}};
  const auto is_observed = [&](int label) {
    return label != nn::kBlank && alphabet[label - 1] == observed;
  };
  float max_support = kMinSupport;
  for (const auto [exemplar_index, weight] : neighbors) {
    float support = is_observed(data_.labels[exemplar_index]);
    const size_t begin = size_t{kVotesPerExemplar} * exemplar_index;
    for (size_t i = begin; i < begin + kVotesPerExemplar; ++i) {
      if (is_observed(data_.vote_labels[i])) support += data_.votes[i];
    }
    if (weight * support > max_support) {
      max_support = weight * support;
      attribution.sample_id = data_.sample_ids[exemplar_index];
    }
  }
  return attribution;
}

void ExemplarMemory::add_class() {
  data_.head.resize(data_.head.size() + key_projection_.key_size() + 1);
  data_.head_squared_gradient_sums.push_back(0);
  quantize_head(classes_.class_count++);
}

void ExemplarMemory::add_exemplar(std::span<const int8_t> key, int64_t sample_id, int label) {
  exemplars_.set_vector(size(), key, 1);
  data_.keys.insert(data_.keys.end(), key.begin(), key.end());
  data_.sample_ids.push_back(sample_id);
  data_.labels.push_back(label);
  data_.vote_labels.resize(data_.vote_labels.size() + kVotesPerExemplar, nn::kBlank);
  data_.votes.resize(data_.votes.size() + kVotesPerExemplar);
  data_.vote_squared_gradient_sums.push_back(0);
}

void ExemplarMemory::add_vote(size_t exemplar_index, int label, float change) {
  int32_t* labels = &data_.vote_labels[exemplar_index * kVotesPerExemplar];
  float* votes = &data_.votes[exemplar_index * kVotesPerExemplar];
  auto slot = std::find(labels, labels + kVotesPerExemplar, label) - labels;
  if (slot == kVotesPerExemplar) {
    const auto get_magnitude = [](float vote) { return std::abs(vote); };
    slot = std::ranges::min_element(votes, votes + kVotesPerExemplar, {}, get_magnitude) - votes;
    if (std::abs(votes[slot]) >= std::abs(change)) return;
    labels[slot] = label;
    votes[slot] = 0;
  }
  votes[slot] = std::clamp(votes[slot] + change, -kMaxWeight, kMaxWeight);
}

void ExemplarMemory::update_head(int label, std::span<const float> gradient, float step_size) {
  const size_t row_size = key_projection_.key_size() + 1;
  float* row = &data_.head[label * row_size];
  for (size_t i = 0; i < row_size; ++i) {
    row[i] = std::clamp(row[i] - step_size * gradient[i], -kMaxWeight, kMaxWeight);
  }
  quantize_head(label);
}

void ExemplarMemory::quantize_head(int label) {
  const size_t key_size = key_projection_.key_size();
  const float* row = &data_.head[label * (key_size + 1)];
  float max_magnitude = 1e-20f;
  for (size_t i = 0; i < key_size; ++i) max_magnitude = std::max(max_magnitude, std::abs(row[i]));
  int8_t quantized[kMaxKeySize];
  int32_t squared_norm = 0;
  const float gain = 127 / max_magnitude;
  for (size_t i = 0; i < key_size; ++i) {
    quantized[i] = static_cast<int8_t>(static_cast<int>(row[i] * gain + 128.5f) - 128);
    squared_norm += quantized[i] * quantized[i];
  }
  // Prototypes computes cosines, so the row's norm becomes its logit scale.
  head_.set_vector(label, {quantized, key_size},
                   std::sqrt(static_cast<float>(squared_norm)) / gain);
  head_bias_.resize(simd::round_up(head_.class_count(), simd::kPanelWidth));
  head_bias_[label] = row[key_size];
}

}  // namespace ocrfast::model
