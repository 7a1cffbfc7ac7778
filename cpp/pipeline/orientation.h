// Finds the quarter turn that makes the text upright, by recognizing a few regions at each.
#pragma once

#include "core/page.h"
#include "pipeline/page_state.h"

namespace ocrfast::pipeline {

/// Returns the detection at the rotation whose probe scores best. Other rotations are tried only
/// if the unrotated probe scores poorly. A photograph, or a page at an oblique angle, is left to
/// the learned detector, which needs no rotation.
PageState detect_upright_page(const ReadContext& context, const image::Image& image);

/// Returns the rotation of most characters, in degrees, if they clearly outnumber those at the
/// page's rotation. Otherwise returns the page's rotation.
int find_dominant_rotation(const Page& page, const OrientationParams& params = {});

}  // namespace ocrfast::pipeline
