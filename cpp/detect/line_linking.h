// Links the detection network's cells into lines, and fits each line's geometry.
#pragma once

#include <span>
#include <vector>

#include "core/line_path.h"
#include "nn/detection_network.h"

namespace ocrfast::detect {

struct DetectedLine {
  LinePath path;  ///< Its direction is the more likely of the two.
  float score;    ///< The mean probability of its cells.
};

/// Distances are in text heights.
struct LinkingParams {
  float min_cell_score = 0.25f, min_line_score = 0.4f;
  /// Adjacent cells, and the ends of two pieces, are linked if their center lines are this close,
  float max_center_offset = 0.3f;
  float max_log_height_ratio = 0.28f;  ///< and their heights are this similar.
  float max_gap = 1.1f;                ///< Between two pieces.
  float min_direction_cosine = 0.95f;  ///< Of the angle between two pieces.
  /// A line needs this length for each further term of its center line, and for a taper.
  float length_per_term = 7;
  float min_bend = 0.12f, min_taper = 0.07f;  ///< Smaller values are noise.
};

/// `cells` are in row-major order. Coordinates are multiplied by `scale`.
std::vector<DetectedLine> link_cells(std::span<const nn::DetectionCell> cells, float scale,
                                     const LinkingParams& params = {});

}  // namespace ocrfast::detect
