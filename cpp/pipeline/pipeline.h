// Reads a whole image: detection, recognition, filtering, layout and assembly.
#pragma once

#include <optional>

#include "core/page.h"
#include "decode/options.h"
#include "image/image.h"
#include "model/model.h"
#include "pipeline/trace.h"

namespace ocrfast::pipeline {

struct PageSnapshot;

struct ReadOptions {
  bool single_line = false;  ///< The image is one upright line, so detection is skipped.
  int thread_count = 1;      ///< Includes the calling thread.
  const decode::DecodeOptions& decode_options = decode::kDefaultDecodeOptions;
  Trace* trace = nullptr;  ///< If not null, receives intermediate results and stage times.
  /// If not null, receives the inputs of layout, unless the page cannot be rebuilt from them.
  std::optional<PageSnapshot>* snapshot = nullptr;
};

/// Safe to call from any number of threads with one model. The result does not depend on
/// `options.thread_count`, on `options.trace` or on the ISA. `image` must not be empty.
///
/// At the deadline of the active CancellationToken, returns the lines so far, with `is_partial`
/// set. Throws CancelledError on an interrupt.
Page read_page(const model::Model& model, const image::Image& image,
               const ReadOptions& options = {});

}  // namespace ocrfast::pipeline
