#include "recognize/line_metrics.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numeric>

#include "core/statistics.h"
#include "image/edge_profile.h"
#include "image/histogram.h"
#include "recognize/skew_estimation.h"

namespace ocrfast::recognize {
namespace {

using image::RowProfile;

struct RowRange {
  int top, bottom;  ///< `bottom` is exclusive.

  int height() const { return bottom - top; }
};

/// Returns the rows in which strokes are dense: the x-height of lowercase text, or the height of
/// capitals.
RowRange find_core(const RowProfile& profile, CoreThresholds thresholds, float center_weight) {
  const int height = static_cast<int>(profile.size());
  // Weighting by square roots keeps a row of dots or dashes from outweighing the letters.
  float sum = 0, root_sum = 1e-6f;
  for (float energy : profile) sum += energy, root_sum += std::sqrt(energy);
  const float typical_energy = (sum / root_sum) * (sum / root_sum);
  const float dense_energy = thresholds.min_dense_energy * typical_energy;
  const float dip_energy = thresholds.min_dip_energy * typical_energy;
  RowRange best{0, height};
  float best_weight = 0;
  for (int y = 0; y < height; ++y) {
    if (profile[y] <= dense_energy) continue;
    RowRange rows{y, y};
    float weight = 0;
    for (; y < height && profile[y] > dip_energy; ++y) {
      weight += std::sqrt(profile[y]);
      if (profile[y] > dense_energy) rows.bottom = y + 1;
    }
    weight *=
        center_weight - std::abs(static_cast<float>(rows.top + rows.bottom - height)) / height;
    if (weight > best_weight) best_weight = weight, best = rows;
  }
  return best;
}

/// Returns the length of the strokes that leave the core at `start_row` in `direction` (1 or -1).
/// If they exceed `max_length` or run into the next line, they end at the valley before that.
int measure_extenders(const RowProfile& profile, int start_row, int direction, int max_length,
                      float min_energy, const LineMetricsParams& params) {
  const int height = static_cast<int>(profile.size());
  float valley_energy = profile[start_row];
  int length = 0, valley_length = 0;
  for (int y = start_row + direction; y >= 0 && y < height && profile[y] > min_energy;
       y += direction) {
    if (++length > max_length || profile[y] > params.next_line_valley_factor * valley_energy +
                                                  params.next_line_floor_factor * min_energy) {
      return valley_length;
    }
    if (profile[y] < params.new_valley_ratio * valley_energy) {
      valley_energy = profile[y], valley_length = length;
    }
  }
  return length;
}

/// Returns the rows from the top of the ascenders to the baseline.
RowRange find_text_rows(const RowProfile& profile, RowRange core, float min_energy,
                        const LineMetricsParams& params) {
  const int max_length = core.height() + core.height() / 4 + 2;
  int top = core.top - measure_extenders(profile, core.top, -1, max_length, min_energy, params);
  int depth = measure_extenders(profile, core.bottom - 1, 1, max_length, min_energy, params);
  // Sparse strokes beside the core are ascenders and descenders. Unusually long ones belong to an
  // old typeface or touch another line, so the core determines the scale.
  const float sparse_energy =
      params.max_ascender_energy * image::compute_mean_energy(profile, core.top, core.bottom);
  if (image::compute_mean_energy(profile, top, core.top) < sparse_energy) {
    top = std::max(top, core.top - (core.height() * params.max_ascender_percent + 70) / 100);
  }
  if (image::compute_mean_energy(profile, core.bottom, core.bottom + depth) < sparse_energy) {
    depth = 0;
  }
  // No descender exceeds two thirds of the height: the core is then the upper half of a P or a 9.
  const bool is_upper_half = depth * 3 > (core.bottom - top) * 2;
  return {top, core.bottom + (is_upper_half ? depth : 0)};
}

struct GrayMoments {
  double skewness;  ///< The foreground is the rarer value, so the values are skewed toward it.
  double residual_kurtosis;  ///< Kurtosis minus squared skewness.
};

/// Sums the central moments of several slices of `box`, which cancels a background gradient.
GrayMoments compute_gray_moments(const image::Plane& plane, const Box& box) {
  constexpr int kMaxSliceCount = 6, kSamplesPerSlice = 200;
  const int slice_count = std::clamp(box.width() / (2 * box.height()), 1, kMaxSliceCount);
  double third_moment = 0, deviation_cubed = 1e-9, fourth_moment = 0, variance_squared = 1e-9;
  for (int64_t i = 0; i < slice_count; ++i) {
    const Box slice{box.left + static_cast<int>(box.width() * i / slice_count), box.top,
                    box.left + static_cast<int>(box.width() * (i + 1) / slice_count), box.bottom};
    int64_t count = 0, sum = 0, squares = 0, cubes = 0, quartics = 0;
    image::sample_positions(slice, kSamplesPerSlice, [&](int x, int y) {
      const int64_t value = plane.row(y)[x];
      ++count, sum += value, squares += value * value, cubes += value * value * value;
      quartics += value * value * value * value;
    });
    const double n = static_cast<double>(std::max<int64_t>(count, 1)), mean = sum / n;
    third_moment += cubes / n - 3 * mean * squares / n + 2 * mean * mean * mean;
    const double variance = std::max(squares / n - mean * mean, 0.0);
    deviation_cubed += variance * std::sqrt(variance);
    fourth_moment += (quartics - 4 * mean * cubes + 6 * mean * mean * squares) / n -
                     3 * mean * mean * mean * mean;
    variance_squared += variance * variance;
  }
  const double skewness = third_moment / deviation_cubed;
  return {skewness, fourth_moment / variance_squared - skewness * skewness};
}

/// A morphological opening: removes the peaks that are thinner than `row_count`.
RowProfile remove_thin_peaks(RowProfile profile, int row_count) {
  if (row_count < 2 || row_count > std::ssize(profile)) return profile;
  RowProfile opened(profile.size());
  for (size_t y = 0; y + row_count <= profile.size(); ++y) {
    const float min_energy = *std::min_element(&profile[y], &profile[y] + row_count);
    for (size_t i = y; i < y + row_count; ++i) opened[i] = std::max(opened[i], min_energy);
  }
  return opened;
}

LineMetrics compute_line_metrics(const image::LineImage& line, const image::EdgeProfile& edges,
                                 const LineMetricsParams& params) {
  const image::Plane& plane = line.pixels;
  const std::optional<float> text_height = line.region.text_height;
  const int rule_rows =
      text_height ? static_cast<int>(params.max_rule_thickness * *text_height + 0.5f) : 0;
  RowProfile profile =
      remove_thin_peaks(edges.compute_row_profile(), std::min(rule_rows, params.max_rule_rows));

  // The energy that all rows share is noise or a vertical rule, unless the text fills the image.
  const auto [min_energy, max_energy] = std::ranges::minmax(profile);
  const bool is_padded = is_padded_region(line.region, params);
  if (min_energy <
      (is_padded ? params.max_padded_common_energy : params.max_common_energy) * max_energy) {
    float common_energy = min_energy;
    if (is_padded && edges.is_noise_free()) {
      // A horizontal rule interrupts the vertical ones, so the weakest rows may lack them.
      RowProfile reordered = profile;
      common_energy = compute_quantile(reordered, params.common_energy_quantile);
    }
    for (float& energy : profile) energy = std::max(energy - common_energy, 0.0f);
  }

  RowRange core = find_core(profile, params.core, params.core_center_weight);
  if (text_height && static_cast<float>(core.height()) > params.max_core_height * *text_height) {
    core = find_core(profile, params.tight_core, params.core_center_weight);
  }
  const float foreground_energy =
      std::max(edges.get_stroke_energy(), params.min_row_energy * max_energy);
  const auto [top, baseline] = find_text_rows(profile, core, foreground_energy, params);

  const int margin = (baseline - top) / 4 + 1;
  const int bottom = std::min(baseline + margin, plane.height());
  const auto [left, right] = edges.find_column_range(top, bottom);
  const Box padded_box{std::max(left - margin, 0), std::max(top - margin / 2 - 1, 0),
                       std::min(right + margin, plane.width()), bottom};
  const auto first_row = profile.begin();
  const float line_energy = std::accumulate(
      first_row + padded_box.top, first_row + std::min(bottom + margin / 2, plane.height()), 0.0f);
  const GrayMoments moments = compute_gray_moments(plane, padded_box);
  const auto has_foreground = [&](float energy) { return energy > foreground_energy; };
  return {
      .left = left,
      .right = right,
      .top = static_cast<float>(top),
      .baseline = static_cast<float>(baseline),
      .is_light_on_dark = moments.skewness > 0,
      .edge_energy_fraction = line_energy / std::accumulate(first_row, profile.end(), 1.0f),
      .row_profile_contrast = 1 - min_energy / (max_energy + 1),
      .has_certain_polarity = std::abs(moments.skewness) > params.min_certain_skewness,
      .is_bimodal = moments.residual_kurtosis < params.max_bimodal_kurtosis,
      .is_noise_free = edges.is_noise_free(),
      .core_height = static_cast<float>(core.height()),
      .foreground_top = static_cast<int>(std::ranges::find_if(profile, has_foreground) - first_row),
      .foreground_bottom = static_cast<int>(
          profile.rend() - std::find_if(profile.rbegin(), profile.rend(), has_foreground))};
}

}  // namespace

bool is_padded_region(const TextRegion& region, const LineMetricsParams& params) {
  return region.text_height &&
         region.box.height() > params.min_padded_region_height * *region.text_height;
}

std::optional<LineMetrics> measure_line(image::LineImage& line, const LineMetricsParams& params) {
  const image::EdgeProfile edges(line.pixels);
  if (edges.is_blank()) return std::nullopt;
  const float slope = estimate_slope(line, edges, params.deskew);
  if (slope == 0) return compute_line_metrics(line, edges, params);
  image::deskew_line(line, slope);
  return compute_line_metrics(line, image::EdgeProfile(line.pixels), params);
}

}  // namespace ocrfast::recognize
