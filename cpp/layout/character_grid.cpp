#include "layout/character_grid.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <iterator>
#include <numbers>
#include <vector>

#include "core/glyph_extents.h"
#include "layout/text_properties.h"

namespace ocrfast::layout {
namespace {

constexpr float kFullTurn = 2 * std::numbers::pi_v<float>;
constexpr int kMaxPitchStepCount = 100;

std::vector<float> collect_centers(const PageWords& page, std::span<const int> indices) {
  std::vector<float> centers;
  for (int index : indices) {
    const Text& text = page.words[index]->text;
    if (count_display_columns(text) != std::ssize(text)) continue;
    for (size_t i = 0; i < text.size(); ++i) centers.push_back(page.get_character_x(index, i));
  }
  return centers;
}

std::complex<float> compute_mean_phase(std::span<const float> centers, float origin, float pitch) {
  std::complex<float> sum;
  for (float x : centers) sum += std::polar(1.0f, kFullTurn * (x - origin) / pitch);
  return sum / static_cast<float>(std::max<size_t>(centers.size(), 1));
}

/// Returns the mean distance of adjacent characters, unless narrow letters are closer.
std::optional<float> measure_uniform_advance(const PageWords& page, std::span<const int> indices,
                                             const CharacterGridParams& params) {
  std::vector<float> word_advances;
  float narrow_sum = 0, narrow_count = 0;
  for (int index : indices) {
    const Text& text = page.words[index]->text;
    if (text.size() < 3 || count_display_columns(text) != std::ssize(text)) continue;
    const size_t last = text.size() - 1;
    word_advances.insert(word_advances.end(), last,
                         (page.get_character_x(index, last) - page.get_character_x(index, 0)) /
                             static_cast<float>(last));
    for (size_t i = 1; i < last; ++i) {
      if (!is_letter(text[i]) || !has_glyph_property(text[i], &ScriptGlyphs::narrow)) continue;
      narrow_sum += page.get_character_x(index, i + 1) - page.get_character_x(index, i - 1);
      narrow_count += 2;
    }
    if (std::ssize(word_advances) > 4 * params.max_sample_count) break;
  }
  if (word_advances.empty()) return std::nullopt;
  const float advance = compute_quantile(word_advances, 0.5f);
  if (advance < 2 || narrow_sum < params.min_narrow_advance * advance * narrow_count)
    return std::nullopt;
  return advance;
}

}  // namespace

std::optional<CharacterGrid> fit_character_grid(const PageWords& page, std::span<const int> indices,
                                                const CharacterGridParams& params) {
  const std::optional<float> advance = measure_uniform_advance(page, indices, params);
  if (!advance) return std::nullopt;
  const std::vector<float> centers = collect_centers(page, indices);
  if (std::ssize(centers) < params.min_character_count) return std::nullopt;
  std::vector<float> samples;
  for (size_t i = 0; i < centers.size(); i += 1 + centers.size() / params.max_sample_count)
    samples.push_back(centers[i]);
  const auto [left, right] = std::ranges::minmax(samples);

  // One step moves the farthest character by a quarter of a cell. A finer search follows.
  float pitch = *advance, step = *advance / (4 * std::max((right - left) / *advance, 8.0f));
  int step_count =
      std::min(static_cast<int>(params.pitch_range * *advance / step) + 1, kMaxPitchStepCount);
  std::complex<float> best_phase;
  for (int pass = 0; pass < 2; ++pass, step /= 5, step_count = 4) {
    const float center = pitch;
    for (int i = -step_count; i <= step_count; ++i) {
      const float candidate = center + static_cast<float>(i) * step;
      const std::complex<float> phase = compute_mean_phase(samples, left, candidate);
      if (std::norm(phase) > std::norm(best_phase)) best_phase = phase, pitch = candidate;
    }
  }
  const float chance = params.chance_coherence / std::sqrt(static_cast<float>(samples.size()));
  if (std::abs(best_phase) < params.min_coherence + chance) return std::nullopt;
  return CharacterGrid{pitch, left + pitch * std::arg(best_phase) / kFullTurn};
}

bool is_on_grid(const PageWords& page, std::span<const int> indices, const CharacterGrid& grid,
                const CharacterGridParams& params) {
  return compute_mean_phase(collect_centers(page, indices), grid.origin, grid.pitch).real() >
         params.min_coherence;
}

}  // namespace ocrfast::layout
