// Decides which regions of a page are recognized, and in what order.
#pragma once

#include "pipeline/page_state.h"

namespace ocrfast::pipeline {

/// Recognizes the pending lines, then the fragments that may be text, then the lines of the
/// learned detector. Afterward no region is pending.
void recognize_page(const ReadContext& context, PageState& state);

}  // namespace ocrfast::pipeline
