// Reads a sequence of frames, and rereads only the parts that changed.
#pragma once

#include <memory>
#include <optional>

#include "core/page.h"
#include "image/image.h"
#include "model/model.h"
#include "pipeline/pipeline.h"

namespace ocrfast::stream {

/// Holds one frame's pixels and text. It is not thread-safe.
class FrameReader {
 public:
  FrameReader();
  ~FrameReader();

  /// Returns the page that `read_page` would, or nothing if it equals that of the last call.
  /// `model` and `options` must be the same in every call. `frame` need not outlive the call.
  ///
  /// If the deadline passes, the page is partial, and the next call continues with the unread text.
  std::optional<Page> read(const model::Model& model, const image::Image& frame,
                           const pipeline::ReadOptions& options);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace ocrfast::stream
