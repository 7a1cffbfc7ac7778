#include "pipeline/page_statistics.h"

#include <algorithm>
#include <vector>

#include "core/statistics.h"

namespace ocrfast::pipeline {

float sum_text_scores(std::span<const RecognizedSegment> segments) {
  float sum = 0;
  for (const RecognizedSegment& segment : segments) sum += segment.text_score;
  return sum;
}

float sum_char_capacities(std::span<const RecognizedSegment> segments) {
  float sum = 0;
  for (const RecognizedSegment& segment : segments) sum += segment.char_capacity;
  return sum;
}

bool is_full_page(std::span<const RecognizedSegment> segments, const PageStatisticsParams& params) {
  return sum_text_scores(segments) > params.min_full_page_text_score;
}

bool is_mostly_non_text(std::span<const RecognizedSegment> segments,
                        const PageStatisticsParams& params) {
  const size_t blank_count = std::ranges::count_if(segments, [&](const RecognizedSegment& segment) {
    return segment.text_score < params.max_blank_text_score;
  });
  if (blank_count > params.max_blank_count &&
      blank_count > params.max_blank_fraction * segments.size())
    return true;
  return segments.size() > params.max_sparse_segment_count &&
         sum_text_scores(segments) < params.min_fill_fraction * sum_char_capacities(segments);
}

std::optional<float> estimate_text_height(std::span<const RecognizedSegment> segments,
                                          const PageStatisticsParams& params) {
  std::vector<WeightedValue> heights;
  for (const RecognizedSegment& segment : segments) {
    if (segment.text_score > params.min_word_text_score && !segment.words.empty())
      heights.push_back({segment.text_height(), segment.text_score});
  }
  if (heights.empty()) return std::nullopt;
  return compute_weighted_quantile(heights, 0.5f);
}

}  // namespace ocrfast::pipeline
