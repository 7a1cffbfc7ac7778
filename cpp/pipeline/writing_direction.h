// Chinese, Japanese and Korean in rows or in columns.
//
// A column is recognized as a row of the image rotated counterclockwise. Its characters then lie on
// their side, which the second stage reports, and the rightmost column is the first row.
#pragma once

#include <optional>

#include "core/page.h"
#include "pipeline/page_state.h"

namespace ocrfast::pipeline {

/// If the probe of `state` found CJK text, selects its writing direction, which may replace `state`
/// by another rotation of `image`, and decides whether the page's lines skip the first stage.
///
/// CJK characters lie on a grid, so they also form legible lines across the writing direction.
/// Those have a wider pitch.
void select_writing_direction(const ReadContext& context, const image::Image& image,
                              PageState& state);

/// A script classifier needs strong evidence on a page that may be English. If it has found enough
/// foreign lines, or the caller expects them, this recognizes the other segments again with less.
void revisit_foreign_page(const ReadContext& context, PageState& state);

/// Returns the page for a tall `image` that is one column, if the column has a higher text score
/// than `row`, the result for the image as one row.
std::optional<Page> read_single_column(const ReadContext& context, const image::Image& image,
                                       const RecognizedSegment& row);

/// Gives each vertical line, and a page that mostly consists of them, the rotation that makes its
/// characters upright. Until then they have the rotation at which they were recognized.
void set_vertical_rotations(Page& page);

}  // namespace ocrfast::pipeline
