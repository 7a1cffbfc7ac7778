// Connected-component labeling of a binary image, with 8-connectivity.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "core/geometry.h"

namespace ocrfast::image {

struct Component {
  Box box;
  int area;  ///< Number of pixels.
};

/// Labels horizontal runs of set pixels row by row, and merges the labels with union-find.
class ComponentLabeler {
 public:
  /// Adds row `y`; rows must be consecutive. Bit x % 64 of `bits[x / 64]` is pixel x. The last bit
  /// of the last word must be clear.
  void add_row(int y, std::span<const uint64_t> bits) {
    previous_runs_.swap(current_runs_);
    current_runs_.clear();
    first_adjacent_run_ = 0;
    int start = -1;
    for (size_t i = 0; i < bits.size(); ++i) {
      const uint64_t word = bits[i];
      for (uint64_t flips = word ^ (word << 1 | (start >= 0)); flips; flips &= flips - 1) {
        const int x = static_cast<int>(i * 64) + std::countr_zero(flips);
        if (start >= 0) add_run(y, start, x);
        start = start >= 0 ? -1 : x;
      }
    }
  }

  /// Returns the components sorted by `box.left`. No pixel may have x >= `width`.
  /// `Output` is any aggregate that starts with a box and an area.
  template <class Output = Component>
  std::vector<Output> get_components(int width) const {
    std::vector<size_t> offsets(width + 1);  // Counting sort.
    for (size_t i = 0; i < components_.size(); ++i) {
      offsets[components_[i].box.left + 1] += is_root(i);
    }
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    std::vector<Output> sorted(offsets.back());
    for (size_t i = 0; i < components_.size(); ++i) {
      const auto& [box, area] = components_[i];
      if (is_root(i)) sorted[offsets[box.left]++] = {box, area};
    }
    return sorted;
  }

 private:
  struct Run {
    int left, right, label;
  };

  bool is_root(size_t label) const { return static_cast<size_t>(parents_[label]) == label; }

  int find_root(int label) {
    while (parents_[label] != label) label = parents_[label] = parents_[parents_[label]];
    return label;
  }

  void add_run(int y, int left, int right) {
    while (first_adjacent_run_ < previous_runs_.size() &&
           previous_runs_[first_adjacent_run_].right < left) {
      ++first_adjacent_run_;
    }
    int label = -1;
    for (size_t i = first_adjacent_run_;
         i < previous_runs_.size() && previous_runs_[i].left <= right; ++i) {
      const int other = find_root(previous_runs_[i].label);
      if (label < 0) label = other;
      if (other == label) continue;
      parents_[other] = label;
      components_[label].box.include(components_[other].box);
      components_[label].area += components_[other].area;
    }
    if (label < 0) {
      label = static_cast<int>(components_.size());
      parents_.push_back(label);
      components_.push_back({{left, y, right, y + 1}, 0});
    }
    Component& component = components_[label];
    component.box = {std::min(component.box.left, left), component.box.top,
                     std::max(component.box.right, right), y + 1};
    component.area += right - left;
    current_runs_.push_back({left, right, label});
  }

  std::vector<Run> previous_runs_, current_runs_;
  size_t first_adjacent_run_ = 0;
  std::vector<int> parents_;
  std::vector<Component> components_;
};

}  // namespace ocrfast::image
