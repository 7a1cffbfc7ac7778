#include "recognize/workspace.h"

#include <cstddef>
#include <utility>

namespace ocrfast::recognize {
namespace {

// These limit a thread's cache to about 2 MB with the print model. The logits have a limit of their
// own, because they grow with the model's class count.
constexpr size_t kMaxCachedColumns = 1024, kMaxCachedPixels = 1 << 18, kMaxCachedLogits = 1 << 18;

bool is_cacheable(const LineHypothesis& hypothesis) {
  return hypothesis.line.columns.capacity() <= kMaxCachedColumns * nn::kLineHeight &&
         hypothesis.activations.logits.values.capacity() <= kMaxCachedLogits;
}

void swap_with_thread_cache(LineWorkspace& workspace) {
  thread_local LineWorkspace cache;
  std::swap(workspace, cache);
}

}  // namespace

CachedWorkspace::CachedWorkspace() {
  swap_with_thread_cache(workspace_);
  // The cached matches may belong to another model.
  workspace_.best.activations.matches = {};
  workspace_.candidate.activations.matches = {};
  workspace_.first_stage.activations.matches = {};
}

CachedWorkspace::~CachedWorkspace() {
  if (is_cacheable(workspace_.best) && is_cacheable(workspace_.candidate) &&
      is_cacheable(workspace_.first_stage) &&
      workspace_.line_image.pixels.capacity() <= kMaxCachedPixels) {
    swap_with_thread_cache(workspace_);
  }
}

}  // namespace ocrfast::recognize
