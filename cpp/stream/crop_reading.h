// Detects and recognizes text again in crops around the changed parts of a frame.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/segment.h"
#include "pipeline/page_state.h"
#include "pipeline/snapshot.h"
#include "stream/params.h"

namespace ocrfast::stream {

struct CropPlan {
  std::vector<Box> crops;    ///< They do not overlap.
  std::vector<Box> targets;  ///< The changed boxes, and the text that a change may have altered.
};

/// `text_height` is the page's, in pixels.
CropPlan plan_crops(std::vector<Box> changed_boxes, std::span<const RecognizedSegment> segments,
                    float text_height, const Box& bounds, const CropParams& params);

/// In the coordinates of the frame.
struct CropReading {
  std::vector<RecognizedSegment> segments;
  std::vector<Box> small_components;  ///< Only those that overlap a target.
  bool is_partial = false;            ///< The deadline passed.
};

/// Reads the regions that overlap a target, except for `verified_regions`, whose text is known.
/// Enlarges a crop that turns out to cut a line of text, and returns nothing if one still does.
std::optional<CropReading> read_crops(const pipeline::ReadContext& context,
                                      const image::Image& frame, CropPlan plan,
                                      std::span<const TextRegion> verified_regions,
                                      const pipeline::PageSnapshot& page, const CropParams& params);

}  // namespace ocrfast::stream
