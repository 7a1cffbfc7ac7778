// Removes false positives and duplicates.
#pragma once

#include <span>
#include <vector>

#include "core/segment.h"
#include "pipeline/params.h"

namespace ocrfast::pipeline {

/// Removes segments without words, false positives, and the less confident of two results for the
/// same position. Every returned segment has a word. `skew_slope` is the page's.
std::vector<RecognizedSegment> filter_segments(std::vector<RecognizedSegment> segments,
                                               float skew_slope, const FilterParams& params = {},
                                               const PageStatisticsParams& statistics_params = {});

/// Removes the detected `regions` whose text one of the `segments` has already recognized.
std::vector<TextRegion> filter_covered_regions(std::vector<TextRegion> regions,
                                               std::span<const RecognizedSegment> segments,
                                               const CoverageParams& params = {});

/// Moves the words from `word_index` on to a new segment, and returns that.
RecognizedSegment split_segment(RecognizedSegment& segment, size_t word_index);

}  // namespace ocrfast::pipeline
