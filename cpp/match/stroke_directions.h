#pragma once

#include <cstddef>
#include <span>

namespace ocrfast::match {

constexpr size_t kStrokeCanvasSide = 28, kStrokeZoneCount = 6, kStrokeDirectionCount = 8;
constexpr size_t kStrokeFeatureCount = kStrokeZoneCount * kStrokeZoneCount * kStrokeDirectionCount;

/// Computes the gradient magnitude in each of eight directions, pooled around each point of a
/// coarse grid: the gradient feature of Liu, Nakashima, Sako and Fujisawa (2003).
///
/// Writes kStrokeFeatureCount values for each square canvas of side kStrokeCanvasSide. Throws
/// std::invalid_argument if the sizes are inconsistent.
void compute_stroke_directions(std::span<const float> canvases, std::span<float> features);

}  // namespace ocrfast::match
