// Repairs words that were recognized across a vertical rule of a table.
#pragma once

#include <vector>

#include "core/segment.h"
#include "layout/rules.h"

namespace ocrfast::layout {

/// Distances are in text heights unless a field gives another unit.
struct RuledWordParams {
  /// The rule must be at least this long,
  float min_rule_length = 3;
  /// and meet this many horizontal rules, unlike a scratch or a margin line.
  int min_junction_count = 2;
  /// Distance within which two rules meet.
  float junction_tolerance = 0.5f;
  /// A stroke whose center is within this distance of the rule, plus one pixel, is the rule itself.
  float max_stroke_distance = 0.06f;
  /// A single letter such as L or T is a junction of the rule that passes through its box,
  /// if its confidence is below this.
  float max_corner_confidence = 0.9f;
};

/// Splits the words that a table's rule divides, and removes the characters that are the rule.
/// Removes the segments that have no words afterwards.
void split_words_at_rules(std::vector<RecognizedSegment>& segments, const LayoutRules& rules,
                          float skew_slope, float text_height, const RuledWordParams& params);

}  // namespace ocrfast::layout
