#include "teach/forced_alignment.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <span>
#include <utility>

#include "core/glyph_extents.h"
#include "core/unicode.h"
#include "nn/line_encoder.h"
#include "simd/kernels/gemm.h"

namespace ocrfast::teach {
namespace {

constexpr float kImpossibleScore = -std::numeric_limits<float>::infinity();

/// In frames. All longer steps from one character to the next cost as much as this one.
constexpr int kMaxStep = 32;

bool is_combining_mark(char32_t c) {
  return (c >= 0x300 && c < 0x370) || (c >= 0x1AB0 && c < 0x1B00) || (c >= 0x1DC0 && c < 0x1E00) ||
         (c >= 0x20D0 && c < 0x2100);
}

/// Returns the typical advance width, relative to that of a lowercase letter.
float get_relative_width(char32_t character) {
  if (is_combining_mark(character)) return 0.3f;
  if (has_glyph_property(character, &ScriptGlyphs::narrow)) return 0.55f;
  if (has_glyph_property(character, &ScriptGlyphs::wide)) return 1.5f;
  return is_upper(character) ? 1.3f : 1;
}

/// The properties of a frame that do not depend on the transcript. Each is from 0 to 1.
struct FrameSummary {
  float blank_probability = 0, space_probability = 0;
  float foreground = 0;  ///< The mean over its columns of the highest value in the core rows.
};

std::vector<FrameSummary> summarize_frames(const decode::Lattice& lattice,
                                           const recognize::NormalizedLine& line,
                                           std::u32string_view alphabet) {
  std::vector<FrameSummary> summaries(lattice.frame_count());
  for (int frame = 0; frame < lattice.frame_count(); ++frame) {
    FrameSummary& summary = summaries[frame];
    for (const auto [label, probability] : lattice[frame]) {
      if (label == nn::kBlank) {
        summary.blank_probability = probability;
      } else if (alphabet[label - 1] == U' ') {
        summary.space_probability = probability;
      }
    }
    for (size_t x = frame * size_t{nn::kFrameWidth}, end = x + nn::kFrameWidth; x < end; ++x) {
      const uint8_t* column = &line.columns[x * nn::kLineHeight];
      summary.foreground +=
          *std::max_element(column + recognize::kTopRow + 3, column + recognize::kBaselineRow + 1);
    }
    summary.foreground /= nn::kFrameWidth * simd::kMaxActivation;
  }
  return summaries;
}

/// Returns the number of frames that the text occupies. Wide gaps, as in a table row, are excluded.
float estimate_text_frame_count(std::span<const FrameSummary> summaries) {
  float frame_count = -2.5f;  // Excludes the margins.
  int empty_run_length = 0;
  for (const FrameSummary& summary : summaries) {
    empty_run_length = summary.foreground < 0.1f ? empty_run_length + 1 : 0;
    frame_count += empty_run_length <= 4;
  }
  return std::max(frame_count, 1.0f);
}

/// Ignores case, since small capitals and long s are often transcribed as other letters.
float sum_char_probability(char32_t character, std::span<const decode::LabelCandidate> candidates,
                           std::u32string_view alphabet) {
  const char32_t folded = fold_char(character);
  float sum = 0;
  for (const auto [label, probability] : candidates) {
    if (label != nn::kBlank && fold_char(alphabet[label - 1]) == folded) sum += probability;
  }
  return sum;
}

/// Returns the log probability of `character`, smoothed so that unreadable glyphs can be aligned.
float compute_emission_score(char32_t character, float probability, const FrameSummary& frame) {
  if (character == U' ') {
    return std::log(probability + 0.05f * (1 - frame.foreground) * (1 - frame.foreground) + 1e-3f);
  }
  const float any_char_probability =
      std::max(1 - frame.blank_probability - frame.space_probability, 0.0f);
  return std::log(probability + 0.03f * any_char_probability + 0.004f * frame.foreground + 1e-5f);
}

}  // namespace

std::optional<ForcedAlignment> force_align(const decode::Lattice& lattice,
                                           const recognize::NormalizedLine& line,
                                           std::u32string_view alphabet, std::u32string_view text) {
  const int frame_count = lattice.frame_count();
  const std::vector<FrameSummary> summaries = summarize_frames(lattice, line, alphabet);
  std::vector<float> widths(text.size());
  std::ranges::transform(text, widths.begin(), get_relative_width);
  const float frames_per_width =
      estimate_text_frame_count(summaries) / std::accumulate(widths.begin(), widths.end(), 0.0f);

  // Scores are relative to leaving a frame unassigned, so skipped frames cost nothing.
  std::vector<float> skip_probabilities(frame_count);
  std::ranges::transform(summaries, skip_probabilities.begin(), [](const FrameSummary& summary) {
    return summary.blank_probability + 0.2f * summary.space_probability + 0.05f;
  });
  std::vector<float> previous_scores(frame_count), scores(frame_count);
  // What the previous character gains if it is also emitted at a frame.
  std::vector<float> repeat_scores(frame_count);
  std::vector<int> backpointers(text.size() * frame_count);
  for (size_t i = 0; i < text.size(); ++i) {
    const bool is_next_to_space = i > 0 && (text[i] == U' ' || text[i - 1] == U' ');
    const float expected_step = i > 0 ? frames_per_width * (widths[i] + widths[i - 1]) / 2 : 0;
    float step_costs[kMaxStep + 1];
    for (int step = 1; step <= kMaxStep; ++step) {
      const float log_ratio = std::log((static_cast<float>(step) + 0.5f) / (expected_step + 0.5f));
      step_costs[step] = is_next_to_space ? std::min(1.8f * log_ratio * log_ratio, 3.0f)
                                          : 3.6f * log_ratio * log_ratio;
    }
    const int min_step = i > 0 && text[i] == text[i - 1] ? 2 : 1;
    int best_distant_frame = 0;  // The best predecessor more than kMaxStep frames back.
    for (int frame = 0; frame < frame_count; ++frame) {
      float best_score = i == 0 ? 0 : kImpossibleScore;
      const auto try_predecessor = [&](int predecessor, float cost) {
        const float score = previous_scores[predecessor] - cost +
                            (frame - predecessor > 1 ? repeat_scores[predecessor + 1] : 0);
        if (score > best_score) {
          best_score = score;
          backpointers[i * frame_count + frame] = predecessor;
        }
      };
      for (int step = min_step; i > 0 && step <= std::min(frame, kMaxStep); ++step) {
        try_predecessor(frame - step, step_costs[step]);
      }
      if (i > 0 && frame > kMaxStep) {
        if (previous_scores[frame - kMaxStep - 1] > previous_scores[best_distant_frame]) {
          best_distant_frame = frame - kMaxStep - 1;
        }
        try_predecessor(best_distant_frame, step_costs[kMaxStep]);
      }
      const float probability = sum_char_probability(text[i], lattice[frame], alphabet);
      scores[frame] = best_score + compute_emission_score(text[i], probability, summaries[frame]) -
                      std::log(skip_probabilities[frame]);
    }
    for (int frame = 0; frame < frame_count; ++frame) {
      const float probability = sum_char_probability(text[i], lattice[frame], alphabet);
      repeat_scores[frame] =
          probability > 0 ? std::log1p(probability / skip_probabilities[frame]) : 0;
    }
    std::swap(previous_scores, scores);
  }

  int frame = static_cast<int>(std::ranges::max_element(previous_scores) - previous_scores.begin());
  if (previous_scores[frame] == kImpossibleScore) return std::nullopt;
  ForcedAlignment alignment{std::vector<int>(text.size()), std::vector<float>(text.size()),
                            previous_scores[frame]};
  for (float probability : skip_probabilities) alignment.score += std::log(probability);
  for (size_t i = text.size(); i-- > 0; frame = backpointers[i * frame_count + frame]) {
    alignment.frames[i] = frame;
    alignment.probabilities[i] = sum_char_probability(text[i], lattice[frame], alphabet);
  }
  return alignment;
}

}  // namespace ocrfast::teach
