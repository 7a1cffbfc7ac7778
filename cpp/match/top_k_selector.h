// Streaming top-k selection.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

namespace ocrfast::match {

/// Selects the k smallest of distinct keys. A heap would mispredict a branch at every depth, so
/// candidates are appended to a buffer, which is periodically reduced to k.
class TopKSelector {
 public:
  static constexpr uint64_t kNoLimit = std::numeric_limits<uint64_t>::max();

  static size_t get_buffer_size(size_t k) { return 2 * k + 32; }

  /// `buffer` holds get_buffer_size(k) keys and must outlive the selector.
  TopKSelector(size_t k, uint64_t* buffer) : k_(k), keys_(buffer) {}

  /// An upper bound on the k-th smallest key so far, or kNoLimit.
  uint64_t limit() const { return limit_; }

  void add(uint64_t key) {
    keys_[count_] = key;
    count_ += key < limit_;
    if (count_ == get_buffer_size(k_)) keep_smallest();
  }

  /// Lowers the limit if enough keys were added to amortize the selection.
  void update_limit() {
    if (count_ > k_ + k_ / 4) keep_smallest();
  }

  /// Requires that at least k keys were added.
  std::span<const uint64_t> get_sorted_keys() {
    keep_smallest();
    std::sort(keys_, keys_ + k_);
    return {keys_, k_};
  }

 private:
  /// Quickselect with a branchless partition.
  void keep_smallest() {
    uint64_t *first = keys_, *last = keys_ + count_, *const end = keys_ + k_;
    for (int rounds = 0; k_ > 1 && first < end && end < last; ++rounds) {
      if (last - first < 4 || rounds == 32) {  // Avoids quadratic time on bad pivots.
        std::nth_element(first, end, last);
        break;
      }
      const uint64_t a = *first, b = first[(last - first) / 2], c = last[-1];
      const uint64_t pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
      uint64_t* middle = first;
      for (uint64_t* cursor = first; cursor < last; ++cursor) {
        const uint64_t key = *cursor;
        *cursor = *middle;
        *middle = key;
        middle += key < pivot;
      }
      (middle <= end ? first : last) = middle;
    }
    if (k_ == 1) *keys_ = std::ranges::min(std::span(keys_, count_));
    count_ = k_;
    limit_ = std::ranges::max(std::span(keys_, k_));
  }

  size_t k_, count_ = 0;
  uint64_t* keys_;
  uint64_t limit_ = kNoLimit;
};

}  // namespace ocrfast::match
