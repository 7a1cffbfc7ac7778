// Finds the rules of a page: lines, and the edges between fill colors.
#pragma once

#include <span>
#include <vector>

#include "core/geometry.h"
#include "image/image.h"

namespace ocrfast::detect {

/// Distances are in text heights unless a field gives another unit.
struct RuleTracingParams {
  /// Difference of gray values across an edge, in a noise-free image and in any other.
  int min_noise_free_contrast = 4, min_noisy_contrast = 20;
  /// Shorter edges are not rules.
  float min_horizontal_length = 3, min_vertical_length = 1.7f;
  /// Distance between the columns that are searched for horizontal rules, and between the rows
  /// that are searched for vertical ones.
  float column_spacing = 3, row_spacing = 1.3f;
  /// The search covers the bounding box of the text and this margin.
  float margin = 5;
  /// Distance between the samples along an edge.
  float sample_spacing = 0.2f;
  /// Longest interruption of a rule, such as a crossing.
  float max_gap = 0.35f;
  /// Fraction of a rule's samples that must lie on the edge.
  float min_coverage = 0.88f;
  /// Largest change of the contrast between adjacent samples, as a fraction of its mean. The top
  /// and bottom edges of small text are rougher.
  float max_roughness = 0.2f;
  /// Largest difference between the slope of a rule and that of the page.
  float max_slope_deviation = 0.06f;
  /// Only this many of the longest rules of each direction are returned.
  int max_rule_count = 1000;
};

/// What is known about the text of the page.
struct PageText {
  std::span<const Box> word_boxes;  ///< No rule starts inside these.
  float text_height;                ///< In pixels.
  float skew_slope;
  bool is_noise_free;
};

/// Returns the edges that are parallel or perpendicular to the text. A thick line gives two rules.
/// Reads only a sparse grid of rows and columns, and the pixels along the edges that cross them.
std::vector<Rule> trace_rules(const image::Image& image, const PageText& text,
                              const RuleTracingParams& params = {});

}  // namespace ocrfast::detect
