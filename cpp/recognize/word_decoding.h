// Converts a segment's best hypothesis to its final words, with or without constraints.
//
// A pattern applies to a whole line, which may consist of several distant segments. Under
// constraints, layout therefore uses the greedy words, and decoding is deferred until the line is
// known. The line is not encoded again.
#pragma once

#include <span>
#include <vector>

#include "core/geometry.h"
#include "core/segment.h"
#include "decode/options.h"
#include "model/model.h"
#include "recognize/params.h"
#include "recognize/workspace.h"

namespace ocrfast::recognize {

/// Sets the words of `segment` from `workspace.best`, with boxes inside `image_bounds`. If
/// `options` has constraints, they are the greedy words, and `deferred_state` is set too.
/// `second_stage` is that of `model` if it produced the hypothesis, or else null.
void decode_segment(const model::Model& model, const model::SecondStage* second_stage,
                    const RecognizerParams& params, const decode::DecodeOptions& options,
                    const Box& image_bounds, LineWorkspace& workspace, RecognizedSegment& segment);

/// Replaces the words of one line's segments, given from left to right, with the best words that
/// satisfy the constraints. If no words satisfy them, clears every segment and returns each one's
/// unconstrained words; otherwise returns nothing. Does nothing if `options` has no constraints.
/// The segments may come from different models, or have no `deferred_state`.
std::vector<std::vector<Word>> decode_constrained_line(
    const decode::DecodeOptions& options, std::span<RecognizedSegment* const> segments);

/// Replaces `segment.deferred_state`, if it is set, with a copy that is moved into another image.
void translate_deferred_state(RecognizedSegment& segment, int x_offset, int y_offset,
                              const Box& image_bounds);

}  // namespace ocrfast::recognize
