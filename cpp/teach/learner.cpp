#include "teach/learner.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <iterator>
#include <numeric>
#include <span>
#include <utility>

#include "core/cancellation.h"

namespace ocrfast::teach {
namespace {

/// The training budget in frames: for the first new line, and for each further one.
constexpr int64_t kBaseFrameBudget = 2400, kFrameBudgetPerLine = 220;

/// A cycle of steps has one on a new line and one on a reference line. The others replay any line.
constexpr int kCycleLength = 6;

/// The maximum head weight rises from 0 to 1 between these numbers of taught characters.
constexpr float kMinHeadCharCount = 60, kFullHeadCharCount = 200;

/// Added to each replay priority, so that lines without loss are replayed too.
constexpr float kBaseReplayPriority = 0.05f;

/// The learning rate factor decays from 1 to this in the second half of the budget.
constexpr float kMinRateFactorForOneLine = 0.3f, kMinRateFactorForManyLines = 0.05f;

size_t sample_weighted_index(std::span<const float> cumulative_weights, Rng& rng) {
  const auto found = std::ranges::upper_bound(cumulative_weights,
                                              rng.sample_uniform() * cumulative_weights.back());
  return std::min<size_t>(found - cumulative_weights.begin(), cumulative_weights.size() - 1);
}

std::vector<float> accumulate_replay_weights(std::span<const TrainingLine> lines) {
  std::vector<float> cumulative_weights(lines.size());
  std::transform_inclusive_scan(
      lines.begin(), lines.end(), cumulative_weights.begin(), std::plus(),
      [](const TrainingLine& line) { return line.replay_priority + kBaseReplayPriority; });
  return cumulative_weights;
}

float compute_max_head_weight(std::span<const TrainingLine> lines) {
  float char_count = 0;
  for (const TrainingLine& line : lines) {
    char_count += static_cast<float>(line.sample->text().size());
  }
  return std::clamp((char_count - kMinHeadCharCount) / (kFullHeadCharCount - kMinHeadCharCount),
                    0.0f, 1.0f);
}

void extend_alphabet(std::span<const TrainingLine> lines, model::Model& model) {
  for (const TrainingLine& line : lines) {
    for (char32_t character : line.sample->text()) {
      if (model.find_label(character) == nn::kBlank) model.add_character(character);
    }
  }
}

/// Tracks how close a growing set of exemplars comes to the reference lines.
class ReferenceMonitor {
 public:
  /// `max_cosines` is empty, or covers all exemplars of `memory`.
  ReferenceMonitor(const ReferenceLines& lines, const model::ExemplarMemory& memory,
                   std::vector<float>& max_cosines)
      : lines_(lines),
        max_cosines_(max_cosines),
        compared_key_bytes_(max_cosines.empty() ? 0 : memory.data().keys.size()) {}

  /// Compares the new exemplars with the lines, and sets the memory's similarity threshold.
  void calibrate_memory(model::ExemplarMemory& memory) {
    const std::span<const int8_t> keys = memory.data().keys;
    lines_.update_max_cosines(keys.subspan(compared_key_bytes_), max_cosines_);
    compared_key_bytes_ = keys.size();
    similarity_ = lines_.compute_similarity(max_cosines_);
    memory.set_similarity_threshold(similarity_.similarity_threshold);
  }

  /// Prefers the lines that were closest to the exemplars at the last calibration.
  std::span<const uint8_t> sample_line(Rng& rng) const {
    return lines_.get_columns(sample_weighted_index(similarity_.cumulative_weights, rng));
  }

 private:
  const ReferenceLines& lines_;
  std::vector<float>& max_cosines_;
  size_t compared_key_bytes_;
  ReferenceSimilarity similarity_;
};

void run_schedule(std::span<TrainingLine> lines, size_t first_new_index, ReferenceMonitor& monitor,
                  model::Model& model) {
  const std::span<TrainingLine> new_lines = lines.subspan(first_new_index);
  const size_t new_count = new_lines.size();
  const int64_t frame_budget = kBaseFrameBudget + (std::ssize(new_lines) - 1) * kFrameBudgetPerLine;
  const size_t calibration_interval = 2 * kCycleLength + new_count / 4;
  const float min_rate_factor =
      new_count > 1 ? kMinRateFactorForManyLines : kMinRateFactorForOneLine;

  Rng rng(new_lines[0].sample_id);
  StepRunner runner(model, std::ssize(lines));
  std::vector<float> replay_weights;
  size_t introduced_count = 0;
  for (int64_t frame_count = 0, step = 0;
       frame_count < frame_budget || step < 2 * kCycleLength || introduced_count < new_count;
       ++step) {
    throw_if_cancelled();
    const float progress = static_cast<float>(frame_count) / static_cast<float>(frame_budget);
    const float rate_factor = std::clamp(2 * (1 - progress), min_rate_factor, 1.0f);
    // New lines are introduced one by one in the first half of the budget, so that a line that
    // the earlier ones already explain adds no exemplars.
    if (introduced_count < new_count &&
        static_cast<float>(introduced_count) <= 2 * progress * static_cast<float>(new_count)) {
      runner.train_on_new_sample(new_lines[introduced_count++], rate_factor);
    }
    if (step % calibration_interval == 0) {
      monitor.calibrate_memory(model.memory);
      replay_weights = accumulate_replay_weights(lines.first(first_new_index + introduced_count));
    }
    if (step % kCycleLength == kCycleLength / 2) {
      frame_count += runner.distill_reference_line(monitor.sample_line(rng), rate_factor);
    } else {
      TrainingLine& line = step % kCycleLength == 0
                               ? new_lines[rng.sample_index(introduced_count)]
                               : lines[sample_weighted_index(replay_weights, rng)];
      frame_count += runner.replay_sample(line, rate_factor, rng);
    }
  }
  monitor.calibrate_memory(model.memory);
}

}  // namespace

TrainingResult train_memory(model::Model model, std::vector<TrainingLine> lines,
                            size_t first_new_index, const ReferenceLines& reference_lines,
                            std::vector<float> reference_max_cosines) {
  if (first_new_index < lines.size()) {
    model.memory.set_max_head_weight(compute_max_head_weight(lines));
    extend_alphabet(std::span(lines).subspan(first_new_index), model);
    ReferenceMonitor monitor(reference_lines, model.memory, reference_max_cosines);
    run_schedule(lines, first_new_index, monitor, model);
  }
  std::vector<float> replay_priorities;
  for (const TrainingLine& line : lines) replay_priorities.push_back(line.replay_priority);
  return {std::move(model), std::move(replay_priorities), std::move(reference_max_cosines)};
}

}  // namespace ocrfast::teach
