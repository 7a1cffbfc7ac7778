// Statistics over the recognized segments of a page.
#pragma once

#include <optional>
#include <span>

#include "core/segment.h"
#include "pipeline/params.h"

namespace ocrfast::pipeline {

float sum_text_scores(std::span<const RecognizedSegment> segments);

float sum_char_capacities(std::span<const RecognizedSegment> segments);

/// Returns whether the page has so much text that it is a document or a screen.
bool is_full_page(std::span<const RecognizedSegment> segments, const PageStatisticsParams& params);

/// Returns whether most segments contain no text, as in a photograph.
bool is_mostly_non_text(std::span<const RecognizedSegment> segments,
                        const PageStatisticsParams& params);

/// Returns the median text height in pixels, weighted by text score, if any segment has a word.
std::optional<float> estimate_text_height(std::span<const RecognizedSegment> segments,
                                          const PageStatisticsParams& params);

}  // namespace ocrfast::pipeline
